package node_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestANodeThatDropsInMidTurnNeverRunsItAgain(t *testing.T) {
	for _, allow := range [][]string{byResume, byStream} {
		p := newPair(t, allow...)
		key, in := p.chat(p.thread("hello").ID), codexsup.Input{Text: "only once", IdempotencyKey: "k"}
		turn := p.hold(key, in)
		p.disconnect()
		expect.Refused(t, expect.ErrOf(turn.Wait(t.Context())), codexsup.ErrUncertain)
		expect.Same(t, "the delivery", p.messages(key)[2].Delivery, model.Uncertain)

		p.start(true)
		expect.Refused(t, expect.ErrOf(p.try(key, in)), codexsup.ErrUncertain)
		p.say(key, "next")
		expect.Same(t, "how often the thread has the message", p.node.Home.Model.Last().Count(in.Text), 1)
		expect.Same(t, "the number of the model's requests", p.node.Home.Model.Count(), 2)
	}
}

func TestATurnOnANodeIsInterruptedAndRunsAlone(t *testing.T) {
	eachWay(t, func(t *testing.T, p *pair) {
		source := p.thread("hello")
		key := p.chat(source.ID)
		turn := p.hold(key, codexsup.Input{Text: "slow"})
		_, err := p.invoke(nodecmd.Resume, fmt.Sprintf(`{"sessionId":%q,"prompt":"second"}`, strings.ToUpper(source.ID)))
		nodeCode(t, err, nodecmd.Refusal("thread_active"))

		expect.OK(t, turn.Interrupt(t.Context()))
		expect.Same(t, "the status", expect.Must(turn.Wait(t.Context()))(t).Status, codexsup.Interrupted)
		p.say(key, "at once")
		expect.Same(t, "the number of turns", p.turns(source.ID), 3)
	})
}

func TestAFailedTurnOnANodeHasItsCauseAndNoPrivatePath(t *testing.T) {
	eachWay(t, func(t *testing.T, p *pair) {
		key := p.chat(p.thread("hello").ID)
		home := expect.Must(filepath.EvalSymlinks(p.node.Home.Dir))(t)
		p.node.Home.Model.Enqueue(codextest.Fail("no quota, says https://internal.example/v1 of " + home))
		_, err := p.try(key, codexsup.Input{Text: "go"})
		expect.Refused(t, err, codexsup.ErrTurnFailed)
		expect.Same(t, "the message", codexsup.AsError(err).Message, "the turn failed: no quota, says [endpoint] of [Codex home]")
		expect.Same(t, "the delivery", p.messages(key)[2].Delivery, model.Delivered)
		p.say(key, "again")
	})
}

func TestATurnThatANodeCannotStartCanBeSentAgain(t *testing.T) {
	eachWay(t, func(t *testing.T, p *pair) {
		folder := filepath.Join(p.node.Home.Work, "worktree")
		source := p.node.Home.Add(codextest.Thread{Cwd: folder})
		key, in := p.chat(source.ID), codexsup.Input{Text: "go", IdempotencyKey: "k"}
		expect.OK(t, os.RemoveAll(folder))
		expect.Refused(t, expect.ErrOf(p.try(key, in)), codexsup.ErrUnavailable)

		expect.OK(t, os.Mkdir(folder, 0o700))
		desktop := p.node.Home.Dial(t)
		expect.Must(codextest.RunTurn(t.Context(), desktop, source.ID, "from the desktop"))(t)
		expect.Refused(t, expect.ErrOf(p.try(key, in)), codexsup.ErrHeldElsewhere)
		expect.Same(t, "the turn that was added on the node", p.messages(key)[2].Text, "from the desktop")
		expect.Same(t, "the delivery", p.messages(key)[4].Delivery, model.Undelivered)

		expect.OK(t, desktop.Close())
		expect.Same(t, "the reply", expect.Must(p.try(key, in))(t).Text, codextest.Echo("go"))
	})
}

func TestAStreamedTurnShowsItsWorkAndTakesApprovals(t *testing.T) {
	p, ctx := newPair(t, byStream...), t.Context()
	home := p.node.Home
	key := p.chat(home.Add(codextest.Thread{Model: "saved-model"}).ID)
	long := strings.Repeat("é😀", 10_000)
	home.Model.Enqueue(codextest.Command("echo approved > proof"), codextest.Stream("short ", long))

	turn, streamed, tool := p.send(key, codexsup.Input{Text: "go", Interactive: true}), "", ""
	for event, err := range turn.Events(ctx) {
		expect.OK(t, err)
		switch event.Type {
		case codexsup.EventRequest:
			writer := p.gateway.Sup.As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}})
			accept := codexsup.Answer{Decision: codexsup.Accept}
			expect.Refused(t, expect.Must(writer.Attach(ctx, key, ""))(t).Answer(ctx, event.Request.ID, accept), codexsup.ErrForbidden)
			expect.OK(t, turn.Answer(ctx, event.Request.ID, accept))
		case codexsup.EventDelta:
			streamed += event.Text
		case codexsup.EventItem:
			if event.Entry.Type == "commandExecution" {
				tool = event.Entry.Status
			}
		}
	}
	expect.Same(t, "whether the deltas make the reply", streamed == "short "+long, true)
	expect.Same(t, "whether the reply is whole", expect.Must(turn.Wait(ctx))(t).Text == streamed, true)
	expect.Same(t, "the command's status", tool, "completed")
	expect.Same(t, "what the command wrote", strings.TrimSpace(string(expect.Must(os.ReadFile(filepath.Join(home.Work, "proof")))(t))), "approved")
	expect.Same(t, "the model", home.Model.Last().Model, "saved-model")

	home.Model.Enqueue(codextest.Command("echo unasked > proof"))
	expect.Must(p.try(key, codexsup.Input{Text: "with nobody to answer"}))(t)
	expect.Same(t, "what the file holds", strings.TrimSpace(string(expect.Must(os.ReadFile(filepath.Join(home.Work, "proof")))(t))), "approved")
}
