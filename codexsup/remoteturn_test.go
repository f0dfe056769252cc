package codexsup_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// simChat is a Chat on a node that runs its turns by command, in this way.
func simChat(t *testing.T, command string, run simNode) (f *simFleet, key string) {
	f = newSimFleet(t)
	f.add("n", simCatalog(simRows(1), run), command)
	return f, expect.Must(f.sup.Continue(t.Context(), codexsup.Ref{HostID: "node:n", ThreadID: simThread(0)}))(t).Key
}

func (f *simFleet) send(key string) (codexsup.Result, error) {
	turn, err := f.sup.Send(f.tb.Context(), key, codexsup.Input{Text: "go", IdempotencyKey: "once", Interactive: true})
	if err != nil {
		return codexsup.Result{}, err
	}
	return turn.Wait(f.tb.Context())
}

func (f *simFleet) delivery(key string) model.Delivery {
	return expect.Must(f.sup.History(f.tb.Context(), key, ""))(f.tb).Messages[0].Delivery
}

func TestATurnWhoseEndANodeDidNotProveIsNeverRunAgain(t *testing.T) {
	const started = `{"type":"started"}`
	bigDelta := `{"type":"delta","text":"` + strings.Repeat("x", 1<<20) + `"}` + "\n"
	for name, c := range map[string]struct {
		command string
		run     simNode
	}{
		"drops":                    {nodecmd.Resume, simFails(errors.New("connection lost"))},
		"hangs":                    {nodecmd.Resume, simHangs},
		"fails as OpenClaw's does": {nodecmd.Resume, simFails(&codexsup.NodeError{Code: "INVALID_REQUEST", Message: simPrivate})},
		"babbles":                  {nodecmd.Resume, simSays(`{"ok":true}`)},
		"names another thread":     {nodecmd.Resume, simSays(`{"ok":true,"sessionId":"other","text":"done"}`)},
		"never starts streaming":   {nodecmd.StreamTurn, simHangs},
		"stops streaming":          {nodecmd.StreamTurn, simLines(started)},
		"streams no JSON":          {nodecmd.StreamTurn, simLines(started, simPrivate)},
		"streams for another":      {nodecmd.StreamTurn, simSays(`{"threadId":"other","status":"completed"}`)},
		"floods with deltas":       {nodecmd.StreamTurn, simPushes(func(int) string { return bigDelta })},
		"floods with one line":     {nodecmd.StreamTurn, simPushes(func(int) string { return bigDelta[:1<<20] })},
		"floods with requests":     {nodecmd.StreamTurn, simPushes(func(i int) string { return fmt.Sprintf(`{"type":"request","request":{"id":"%d"}}`+"\n", i) })},
		"floods with messages":     {nodecmd.StreamTurn, simPushes(func(int) string { return `{"type":"item","entry":{"type":"agentMessage","text":"x"}}` + "\n" })},
		"forges the end":           {nodecmd.StreamTurn, simLines(`{"type":"done","status":"completed"}`)},
		"refuses what it has begun": {nodecmd.StreamTurn, func(_ context.Context, call codexsup.Invocation) (jsonx.Raw, error) {
			call.Progress(started + "\n")
			return nil, &codexsup.NodeError{Code: nodecmd.Refusal("unavailable")}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, key := simChat(t, c.command, c.run)
				for range 2 {
					if _, err := f.send(key); !errors.Is(err, codexsup.ErrUncertain) || strings.Contains(codexsup.AsError(err).Message, "sam") {
						t.Fatalf("got %v", err)
					}
				}
				same(t, "the number of runs", f.count("n", c.command), 1)
				same(t, "the delivery", f.delivery(key), model.Uncertain)
				same(t, "busy", expect.Must(f.sup.Chats(t.Context()))(t)[0].Busy, false)
			})
		})
	}
}

func TestATurnThatProvablyDidNotRunOnANodeMayBeSentAgain(t *testing.T) {
	for _, command := range []string{nodecmd.Resume, nodecmd.StreamTurn} {
		for first, want := range map[error]*codexsup.Error{
			codexsup.ErrNotInvoked: codexsup.ErrUnavailable,
			&codexsup.NodeError{Code: nodecmd.Refusal("held_elsewhere")}: codexsup.ErrHeldElsewhere,
			&codexsup.NodeError{Code: nodecmd.Refusal("thread_active")}:  codexsup.ErrThreadActive,
			&codexsup.NodeError{Code: nodecmd.Refusal("ineligible")}:     codexsup.ErrNotFound,
		} {
			run := simFails(first)
			f, key := simChat(t, command, func(ctx context.Context, call codexsup.Invocation) (jsonx.Raw, error) { return run(ctx, call) })
			if _, err := f.send(key); !errors.Is(err, want) {
				t.Fatalf("%s: %v gave %v", command, first, err)
			}
			same(t, "the delivery", f.delivery(key), model.Undelivered)
			run = simSays(fmt.Sprintf(`{"ok":true,"sessionId":%q,"text":"done","threadId":%[1]q,"status":"completed"}`, simThread(0)))
			same(t, "the status", expect.Must(f.send(key))(t).Status, codexsup.Completed)
			same(t, "the delivery", f.delivery(key), model.Delivered)
		}
	}
}

func TestATurnOnANodeCanBeInterruptedEvenIfTheNodeIsDeaf(t *testing.T) {
	for _, command := range []string{nodecmd.Resume, nodecmd.StreamTurn} {
		synctest.Test(t, func(t *testing.T) {
			f, key := simChat(t, command, func(ctx context.Context, call codexsup.Invocation) (jsonx.Raw, error) {
				if call.Progress != nil {
					call.Progress(`{"type":"started"}` + "\n")
				}
				return simHangs(ctx, call)
			})
			turn := expect.Must(f.sup.Send(t.Context(), key, codexsup.Input{Text: "go"}))(t)
			expect.OK(t, turn.Interrupt(t.Context()))
			same(t, "the status", expect.Must(turn.Wait(t.Context()))(t).Status, codexsup.Interrupted)
			same(t, "the delivery", f.delivery(key), model.Uncertain)
		})
	}
}

func TestANodesReplyIsBoundedInTheChat(t *testing.T) {
	f, key := simChat(t, nodecmd.Resume, simSays(fmt.Sprintf(`{"ok":true,"sessionId":%q,"text":%q}`, simThread(0), strings.Repeat("x", 3<<20))))
	expect.Must(f.send(key))(t)
	same(t, "the size of the stored reply", len(expect.Must(f.sup.History(t.Context(), key, ""))(t).Messages[1].Text), 1<<20)
}
