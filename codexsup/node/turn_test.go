package node_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/fleettest"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestANodeThatDropsInMidTurnNeverRunsItAgain(t *testing.T) {
	eachWay(t, func(t *testing.T, p *pair) {
		key, in := p.chat(p.thread("hello").ID), codexsup.Input{Text: "only once", IdempotencyKey: "k"}
		turn := p.hold(key, in)
		p.disconnect()
		refused(t, errorOf(turn.Wait(t.Context())), codexsup.ErrUncertain)
		same(t, "the delivery", p.messages(key)[2].Delivery, model.Doubtful)

		p.start(true)
		refused(t, errorOf(p.try(key, in)), codexsup.ErrUncertain)
		p.say(key, "next")
		same(t, "how often the thread has the message", p.node.Home.Model.Last().Count(in.Text), 1)
		same(t, "the number of the model's requests", p.node.Home.Model.Count(), 2)
	})
}

func TestATurnOnANodeIsInterruptedAndRunsAlone(t *testing.T) {
	eachWay(t, func(t *testing.T, p *pair) {
		source := p.thread("hello")
		key := p.chat(source.ID)
		turn := p.hold(key, codexsup.Input{Text: "slow"})
		_, err := p.invoke(nodecmd.Resume, fmt.Sprintf(`{"sessionId":%q,"prompt":"second"}`, strings.ToUpper(source.ID)))
		nodeCode(t, err, nodecmd.Refusal("thread_active"))

		fleettest.Check(t, turn.Interrupt(t.Context()))
		same(t, "the status", fleettest.Must(turn.Wait(t.Context()))(t).Status, codexsup.Interrupted)
		p.say(key, "at once")
		same(t, "the number of turns", p.turns(source.ID), 3)
	})
}

func TestAFailedTurnOnANodeHasItsCauseAndNoPrivatePath(t *testing.T) {
	eachWay(t, func(t *testing.T, p *pair) {
		key := p.chat(p.thread("hello").ID)
		home := fleettest.Must(filepath.EvalSymlinks(p.node.Home.Dir))(t)
		p.node.Home.Model.Enqueue(codextest.Fail("no quota, says https://internal.example/v1 of " + home))
		_, err := p.try(key, codexsup.Input{Text: "go"})
		refused(t, err, codexsup.ErrTurnFailed)
		same(t, "the message", codexsup.AsError(err).Message, "the turn failed: no quota, says [endpoint] of [Codex home]")
		same(t, "the delivery", p.messages(key)[2].Delivery, model.Delivered)
		p.say(key, "again")
	})
}

func TestATurnThatANodeCannotStartCanBeSentAgain(t *testing.T) {
	eachWay(t, func(t *testing.T, p *pair) {
		folder := filepath.Join(p.node.Home.Work, "worktree")
		source := p.node.Home.Add(codextest.Thread{Cwd: folder})
		key, in := p.chat(source.ID), codexsup.Input{Text: "go", IdempotencyKey: "k"}
		fleettest.Check(t, os.RemoveAll(folder))
		refused(t, errorOf(p.try(key, in)), codexsup.ErrUnavailable)

		fleettest.Check(t, os.Mkdir(folder, 0o700))
		desktop := p.node.Home.Dial(t)
		fleettest.Must(codextest.RunTurn(t.Context(), desktop, source.ID, "from the desktop"))(t)
		refused(t, errorOf(p.try(key, in)), codexsup.ErrHeldElsewhere)
		same(t, "the delivery", p.messages(key)[2].Delivery, model.Undelivered)

		fleettest.Check(t, desktop.Close())
		same(t, "the reply", fleettest.Must(p.try(key, in))(t).Text, codextest.Echo("go"))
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
		fleettest.Check(t, err)
		switch event.Type {
		case codexsup.EventRequest:
			writer := p.gateway.Sup.As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}})
			accept := codexsup.Answer{Decision: codexsup.Accept}
			refused(t, fleettest.Must(writer.Attach(ctx, key, ""))(t).Answer(ctx, event.Request.ID, accept), codexsup.ErrForbidden)
			fleettest.Check(t, turn.Answer(ctx, event.Request.ID, accept))
		case codexsup.EventDelta:
			streamed += event.Text
		case codexsup.EventItem:
			if event.Entry.Type == "commandExecution" {
				tool = event.Entry.Status
			}
		}
	}
	same(t, "whether the deltas make the reply", streamed == "short "+long, true)
	same(t, "whether the reply is whole", fleettest.Must(turn.Wait(ctx))(t).Text == streamed, true)
	same(t, "the command's status", tool, "completed")
	same(t, "what the command wrote", strings.TrimSpace(string(fleettest.Must(os.ReadFile(filepath.Join(home.Work, "proof")))(t))), "approved")
	same(t, "the model", home.Model.Last().Model, "saved-model")

	home.Model.Enqueue(codextest.Command("echo unasked > proof"))
	fleettest.Must(p.try(key, codexsup.Input{Text: "with nobody to answer"}))(t)
	same(t, "what the file holds", strings.TrimSpace(string(fleettest.Must(os.ReadFile(filepath.Join(home.Work, "proof")))(t))), "approved")
}
