package main

import (
	"context"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// keepReading is a client that only looks, and now and then connects anew.
func (l *load) keepReading(running context.Context) error {
	for running.Err() == nil {
		client, err := l.host.dial(context.WithoutCancel(running))
		if err != nil {
			return err
		}
		for range 1 + l.below(40) {
			if !l.rest(running, time.Second) {
				break
			}
			if err := l.read(running, client); running.Err() == nil {
				l.count("Reads: " + outcome(err))
			}
		}
		_ = client.Close() // a client may leave in any state
	}
	return nil
}

func outcome(err error) string {
	if err == nil {
		return "done"
	}
	return "told " + string(codexsup.AsError(err).Code)
}

func (l *load) read(ctx context.Context, service codexsup.Service) (err error) {
	switch l.below(9) {
	case 0:
		_, err = service.Chats(ctx)
	case 1:
		_, err = service.History(ctx, l.senders[l.below(len(l.senders))].key, "")
	case 2:
		_, err = service.Transcript(ctx, codexsup.Ref{ThreadID: l.threads[l.below(len(l.threads))].ID}, codexsup.Page{})
	case 3:
		watching, stop := context.WithTimeout(ctx, 2*time.Second)
		defer stop()
		for _, failure := range service.Watch(watching, codexsup.Query{}) {
			if watching.Err() == nil {
				err = failure
			}
		}
	case 4:
		for _, failure := range service.Search(ctx, codexsup.SearchQuery{Text: l.words()}) {
			err = failure
		}
	case 5:
		_, err = service.Usage(ctx, codexsup.UsageQuery{})
	case 6:
		_, err = service.Status(ctx, codexsup.StatusQuery{})
	default:
		for _, failure := range service.List(ctx, codexsup.Query{Search: []string{"", "billing"}[l.below(2)]}) {
			err = failure
		}
	}
	return err
}

// words are some that old threads have, or that the Chats are being sent.
func (l *load) words() string { return []string{"billing", "load", "said so on"}[l.below(3)] }

// searchEachChat looks for the last message of each local Chat.
func (l *load) searchEachChat(ctx context.Context) error {
	client, err := l.host.dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	for _, s := range l.senders[:l.chats] {
		last := s.sent[len(s.sent)-1].text
		hits, err := hitsOf(ctx, client, codexsup.SearchQuery{Text: `"` + last + `"`, HostIDs: []string{codexsup.LocalHost}})
		if err := expect(err, len(hits) > 0 && hits[0].SessionKey == s.key, "a search does not find %s in %s", last, s.key); err != nil {
			return err
		}
	}
	return nil
}

// readTranscript needs the server's passive Codex, and so starts it after a kill.
func (l *load) readTranscript(ctx context.Context) error {
	client, err := l.host.dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.Transcript(ctx, codexsup.Ref{ThreadID: l.threads[0].ID}, codexsup.Page{})
	return err
}
