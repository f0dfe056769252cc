package codexsup_test

import (
	"context"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

func TestAMessageDoesNotWaitForAProgramWithOtherSettings(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Settings.AppServer.Sandbox = "danger-full-access"
	key := f.chat()
	alike := f.open()
	f.opts.Settings.AppServer.Sandbox = "read-only"
	careful := f.open()
	_, held := f.hold(key, codexsup.Input{Text: "first"})
	for _, in := range []codexsup.Input{{Text: "careful", Queue: true}, {Text: "careful", Steer: true}} {
		expect.Contains(t, f.refused(expect.ErrOf(careful.Send(f.ctx, key, in)), codexsup.ErrChatBusy).Message, "other sandbox")
	}
	second := expect.Must(alike.Send(f.ctx, key, codexsup.Input{Text: "second", Queue: true}))(t)
	held.Release()
	f.ends(second)
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "first", "second")
}

func TestAQueuedMessageKeepsItsSenderThoughAnotherUsesItsKey(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	turn, held := f.hold(key, codexsup.Input{Text: "first"})
	authority, revoke := context.WithCancel(f.ctx)
	guest := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}, Authority: authority})
	expect.Must(guest.Send(f.ctx, key, codexsup.Input{Text: "the guest's", IdempotencyKey: "1", Queue: true}))(t)
	f.refused(expect.ErrOf(f.sup().Send(f.ctx, key, codexsup.Input{Text: "the owner's", IdempotencyKey: "1", Queue: true})), codexsup.ErrInvalidArgument)
	revoke()
	held.Release()
	f.ends(turn)
	same(t, "its fate", f.message(key, "the guest's").Delivery, model.Undelivered)
}

func TestAGoalDoesNotGoOnWithFullAccessThatWasTakenBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	f.say(key, "/codex permissions yolo")
	set, next := codextest.Hold(codextest.Say("goal set")), codextest.Hold(codextest.Say("never said"))
	f.home.Model.Enqueue(codextest.CreateGoal("go on for ever"), set.Reply, next.Reply)
	turn := f.send(key, codexsup.Input{Text: "set a goal"})
	<-set.Started
	f.say(key, "/codex permissions default")
	set.Release()
	f.ends(turn)

	f.eventually("the goal's turn is stopped", func() bool {
		last := f.describe(key).Last
		return strings.HasPrefix(last.TurnID, "codex-") && last.Cause == codexsup.CauseStopped
	})
	same(t, "the goal", expect.Must(f.home.Dial(t).ReadGoal(f.ctx, f.describe(key).ThreadID))(t).Status, "paused")
}

func TestAChatInPlaceKeepsToWhatItsThreadLastRanUnderInCodex(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("sandbox_mode = 'workspace-write'")
	source := f.source("one").ID
	key := f.continueWith(source, inPlace).Key
	same(t, "it writes", f.canWrite(key, f.home.Work), true)
	expect.Must(f.sup().Release(f.ctx, key))(t)

	codex := f.home.Dial(t)
	readOnly := expect.Must(codex.ReadConfig(f.ctx, f.home.Work))(t).Override("", appserver.SandboxReadOnly)
	expect.Must(codex.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: source, Overrides: readOnly.Loading(appserver.Overrides{})}))(t)
	events := codex.Subscribe(source)
	expect.Must(codex.StartTurn(f.ctx, nil, appserver.TurnParams{ThreadID: source, Text: "only look", Policy: readOnly}))(t)
	for expect.Must(events.Next(f.ctx))(t).Method != appserver.EventTurnCompleted {
		continue
	}
	f.ok(codex.Close())

	same(t, "it writes after a read-only turn in Codex", f.canWrite(key, f.home.Work), false)
	same(t, "it shows a limit", f.describe(key).Policy.Limited, true)
	f.say(key, "/codex permissions default")
	same(t, "it writes once that is lifted", f.canWrite(key, f.home.Work), true)
}
