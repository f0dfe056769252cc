// Bot finds a thread by something that was said in it, carries it on, and
// watches every turn on every host until its own has ended. It reports what
// waits and what ends, and accepts one command in its own Chat.
//
//	go run ./examples/bot -allow 'go test ./...' 'charged twice' 'Run the tests.'
//
// With -url it works through that Gateway, with the token in CODEXSUP_TOKEN.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
)

var (
	url     = flag.String("url", "", "a Gateway's address, such as ws://127.0.0.1:18789")
	allowed = flag.String("allow", "", "the command to accept")
)

func main() {
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: bot [-url URL] [-allow COMMAND] WORDS MESSAGE")
	}
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1)); err != nil {
		log.Fatal(err)
	}
}

type closingService interface {
	codexsup.Service
	io.Closer
}

func connect(ctx context.Context) (closingService, error) {
	if *url != "" {
		return gateway.Dial(ctx, gateway.DialOptions{URL: *url, Token: os.Getenv("CODEXSUP_TOKEN")})
	}
	return codexsup.Open(ctx, codexsup.Options{})
}

func run(ctx context.Context, words, message string) error {
	service, err := connect(ctx)
	if err != nil {
		return err
	}
	defer service.Close()

	key, err := chatAbout(ctx, service, words)
	if err != nil {
		return err
	}
	// Without Interactive, the turn's requests would be declined at once.
	turn, err := service.Send(ctx, key, codexsup.Input{Text: message, Interactive: true})
	if err != nil {
		return err
	}
	first := true
	for overview, err := range service.WatchStatus(ctx, codexsup.StatusQuery{}) {
		if err != nil {
			return err
		}
		steps := overview.Changed
		if first { // what happened before the watch began is in Items alone
			steps, first = overview.Items, false
		}
		for _, work := range steps {
			if err := attend(ctx, service, work, work.SessionKey == key); err != nil {
				return err
			}
			if work.TurnID == turn.ID() && (work.State == codexsup.WorkFinished || work.State == codexsup.WorkFailed) {
				return nil
			}
		}
	}
	return nil
}

// chatAbout returns the key of the Chat for the first hit on any host.
func chatAbout(ctx context.Context, service codexsup.Service, words string) (string, error) {
	for host, err := range service.Search(ctx, codexsup.SearchQuery{Text: words, Limit: 1}) {
		if err != nil {
			return "", err
		}
		if len(host.Hits) == 0 {
			continue
		}
		if key := host.Hits[0].SessionKey; key != "" {
			return key, nil
		}
		chat, err := service.Continue(ctx, codexsup.Ref{HostID: host.HostID, ThreadID: host.Hits[0].ThreadID})
		return chat.Key, err
	}
	return "", fmt.Errorf("no thread has the words %q", words)
}

func attend(ctx context.Context, service codexsup.Service, work codexsup.Work, ours bool) error {
	if work.State != codexsup.WorkWorking {
		fmt.Printf("%q %s: %q\n", cmp.Or(work.Name, work.ThreadID), work.Doing, work.Detail)
	}
	if work.State != codexsup.WorkWaiting || !ours {
		return nil
	}
	turn, err := codexsup.TurnOf(ctx, service, codexsup.MainAgent, work)
	if err != nil {
		return err
	}
	requests, err := turn.Requests(ctx)
	for _, r := range requests {
		answer := codexsup.Answer{Decision: codexsup.Decline}
		if r.Kind == codexsup.RequestCommand && *allowed != "" && codexsup.Script(r.Command) == *allowed {
			answer.Decision = codexsup.Accept
		}
		// Not found means that somebody else answered first.
		if err := turn.Answer(ctx, r.ID, answer); err != nil && !errors.Is(err, codexsup.ErrNotFound) {
			return err
		}
	}
	return err
}
