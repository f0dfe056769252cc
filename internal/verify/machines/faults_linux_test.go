package machines

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/model"
)

// drive sees one message through as a careful program would: after any failure
// it repeats the Send under the same key. reached gets each step as it is taken.
func drive(ctx context.Context, client *gateway.Client, key string, in codexsup.Input, reached func(step string)) (codexsup.Event, error) {
	attempt := func() (codexsup.Event, error) {
		reached("send")
		turn, err := client.Send(ctx, key, in)
		if err != nil {
			return codexsup.Event{}, err
		}
		for event, err := range turn.Events(ctx) {
			if err != nil {
				return event, err
			}
			reached(string(event.Type))
			switch {
			case event.Type == codexsup.EventDone && event.Error != nil:
				return event, event.Error
			case event.Type == codexsup.EventDone:
				return event, nil
			case event.Type == codexsup.EventRequest:
				if err := turn.Answer(ctx, event.Request.ID, codexsup.Answer{Decision: codexsup.Accept}); err != nil && codexsup.AsError(err).Code != codexsup.ErrNotFound.Code {
					return event, err
				}
			}
		}
		return codexsup.Event{}, codexsup.ErrUncertain
	}
	for {
		if end, err := attempt(); err == nil || syncx.Sleep(ctx, 20*time.Millisecond) != nil {
			return end, err
		}
	}
}

func TestNoTurnIsLostDoubledOrLeftUncertainByCutsSilencesAndKills(t *testing.T) {
	rounds := 12
	if os.Getenv("CODEXSUP_TEST_LONG") != "" {
		rounds = 204
	}
	node, server := newMachine(t), newMachine(t)
	node.home.Model.Script(obey)
	thread := node.home.Add(codextest.Thread{}).ID
	const token, url = "the-token-of-this-test", "ws://127.0.0.1:18800"
	serve := func() *process {
		p := server.codexsup("serve", "--port", "18800", "--token", token, "--json")
		p.await(`"url":`)
		return p
	}
	serving, link := serve(), fleettest.NewLink(t, url)
	client := expect.Must(gateway.Dial(t.Context(), gateway.DialOptions{URL: url, Token: token}))(t)
	defer client.Close()
	code := expect.Must(client.Invite(t.Context(), gateway.InviteOptions{AllowTurns: true, URL: link.URL}))(t).Code
	nodeID := node.codexsup("node", "join", code, "--allow-resume", "--json").await(`"state":"connected","nodeId":"(\w+)"`)
	ref := codexsup.Ref{HostID: codexsup.NodeHostPrefix + nodeID, ThreadID: thread}
	key := expect.Must(client.Continue(t.Context(), ref))(t).Key
	mirrored := len(expect.Must(client.History(t.Context(), key, ""))(t).Messages)

	r := rand.New(rand.NewPCG(1, 2))
	faults := []func(){
		link.Cut,
		func() {
			link.Silence()
			time.Sleep(time.Duration(r.IntN(300)) * time.Millisecond)
			link.Cut()
		},
		func() {
			serving.end(os.Kill)
			serving = serve()
		},
	}
	steps := []string{"send", "started", "request", "resolved"}
	var ran, said []string
	for round := range rounds {
		// Where a fault falls depends on the clock, but no outcome may.
		fault, step, delay := faults[round%len(faults)], steps[round%len(steps)], time.Duration(r.IntN(1<<r.IntN(18)))*time.Microsecond
		in := codexsup.Input{Text: fmt.Sprintf("echo %d >> ran", round), IdempotencyKey: fmt.Sprint("k", round), Interactive: true}
		expect.Eventually(t, "the node is back", func() bool {
			nodes, _ := client.ListNodes(t.Context())
			return len(nodes) == 1 && nodes[0].Connected
		})
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		due, finished := make(chan struct{}, 1), make(chan error)
		var end codexsup.Event
		go func() {
			var err error
			end, err = drive(ctx, client, key, in, func(reached string) {
				if reached == step {
					syncx.Wake(due)
				}
			})
			syncx.Wake(due)
			finished <- err
		}()
		<-due
		time.Sleep(delay)
		fault()
		if err := <-finished; err != nil || end.Status != codexsup.Completed || end.Text != "I ran "+in.Text+"." {
			t.Fatalf("round %d, with fault %d after %s, ended with %+v, %v", round, round%len(faults), step, end, err)
		}
		cancel()
		ran, said = append(ran, fmt.Sprint(round)), append(said, in.Text, end.Text)
	}

	expect.Same(t, "what ran", strings.Fields(string(expect.Must(os.ReadFile(filepath.Join(node.home.Work, "ran")))(t))), ran)
	expect.Same(t, "the number of the model's requests", node.home.Model.Count(), 2*rounds)
	var logged []string
	for _, message := range expect.Must(client.History(t.Context(), key, ""))(t).Messages[mirrored:] {
		if logged = append(logged, message.Text); message.Role == "user" && message.Delivery != model.Delivered {
			t.Errorf("%q is %s", message.Text, message.Delivery)
		}
	}
	expect.Same(t, "the Chat's history", logged, said)
}
