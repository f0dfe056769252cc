package codexsup_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// watch runs a turn, answers each request, and returns the events.
func (f *fixture) watch(key string, in codexsup.Input, answer func(codexsup.Turn, codexsup.Request)) (events []codexsup.Event) {
	f.t.Helper()
	turn, err := f.sup().Send(f.ctx, key, in)
	f.ok(err)
	for event, err := range turn.Events(f.ctx) {
		f.ok(err)
		events = append(events, event)
		if event.Type == codexsup.EventRequest && answer != nil {
			answer(turn, *event.Request)
		}
	}
	return events
}

func textsOf(events []codexsup.Event, kind codexsup.EventType) (texts []string) {
	for _, event := range events {
		if event.Type == kind {
			texts = append(texts, event.Text)
		}
	}
	return texts
}

func TestTurnStreamsInOrderAndAReaderCanAttachAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	held := codextest.HoldBetween("first ", "second")
	f.home.Model.Enqueue(held.Reply)
	ctx, leave := context.WithCancel(f.ctx)
	turn, err := f.sup().Send(ctx, key, codexsup.Input{Text: "go"})
	f.ok(err)
	for event, err := range turn.Events(ctx) {
		if f.ok(err); event.Type == codexsup.EventDelta {
			break
		}
	}
	leave()

	_, err = f.try(key, codexsup.Input{Text: "one at a time"})
	f.refused(err, codexsup.ErrChatBusy)
	same(t, "the Chat is busy", f.history(key).Busy, true)
	again, err := f.sup().Attach(f.ctx, key, "")
	f.ok(err)
	same(t, "the turn's id", again.ID(), turn.ID())
	held.Release()
	var kinds []codexsup.EventType
	for event, err := range again.Events(f.ctx) {
		f.ok(err)
		kinds = append(kinds, event.Type)
	}
	sameList(t, "the events", kinds, "started", "delta", "delta", "item", "done")

	f.restart()
	late, err := f.sup().Attach(f.ctx, key, turn.ID())
	f.ok(err)
	result, err := late.Wait(f.ctx)
	f.ok(err)
	same(t, "the recorded result", result, codexsup.Result{Status: codexsup.Completed, Text: "first second"})

	after, err := f.sup().History(f.ctx, key, f.messageID(key, "go"))
	f.ok(err)
	same(t, "the number of later messages", len(after.Messages), 1)
}

func TestInterruptStraightAfterSendStopsTheTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("first")
	for range 3 {
		f.home.Model.Script(func(codextest.Request) codextest.Reply { return codextest.Hold(codextest.Say("never")).Reply })
		turn, err := f.sup().Send(f.ctx, key, codexsup.Input{Text: "stop me"})
		f.ok(err)
		f.ok(turn.Interrupt(f.ctx))
		result, err := turn.Wait(f.ctx)
		f.ok(err)
		same(t, "the status", result.Status, codexsup.Interrupted)
		f.ok(turn.Interrupt(f.ctx))
	}
	f.home.Model.Script(nil)
	f.say(key, "next")
	delivered := 0
	for _, m := range f.history(key).Messages {
		if m.Text == "stop me" && m.Delivery == "delivered" {
			delivered++
		}
	}
	same(t, "the copies that the thread has", f.home.Model.Last().Count("stop me"), delivered)
}

func TestOneKeyRunsOneTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	in := codexsup.Input{Text: "pay the invoice", IdempotencyKey: "k1"}
	first, held := f.hold(key, in)
	here, err := f.sup().Send(f.ctx, key, in)
	f.ok(err)
	elsewhere, err := f.open().Send(f.ctx, key, in)
	f.ok(err)
	held.Release()
	want := codexsup.Result{Status: codexsup.Completed, Text: "held reply"}
	for _, turn := range []codexsup.Turn{first, here, elsewhere} {
		result, err := turn.Wait(f.ctx)
		f.ok(err)
		same(t, "the result", result, want)
	}
	f.restart()
	result, err := f.try(key, in)
	f.ok(err)
	same(t, "the result after a restart", result, want)
	_, err = f.try(key, codexsup.Input{Text: "pay it twice", IdempotencyKey: "k1"})
	f.refused(err, codexsup.ErrInvalidArgument)
	same(t, "the number of model requests", f.home.Model.Count(), 1)
}

func TestBadInputIsRefusedBeforeAnythingIsSent(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat()
	for in, want := range map[*codexsup.Input]*codexsup.Error{
		{Text: " \n"}: codexsup.ErrInvalidArgument,
		{Text: strings.Repeat("é", codexsup.MaxInput+1)}:      codexsup.ErrTooLarge,
		{Text: "x", IdempotencyKey: strings.Repeat("k", 257)}: codexsup.ErrInvalidArgument,
	} {
		_, err := f.try(key, *in)
		f.refused(err, want)
	}
	_, err := f.try("agent:main:nothing", codexsup.Input{Text: "x"})
	f.refused(err, codexsup.ErrNotFound)
	sameList(t, "the writes", f.writes())

	f.home.Model.Enqueue(codextest.Say("got it"))
	longest := strings.Repeat("é", codexsup.MaxInput)
	f.say(key, longest)
	same(t, "the longest message is stored whole", f.said(key, "user")[1] == longest, true)
}

func TestRequestsWaitOnTheTurnAndTheFirstAnswerWins(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	f.home.Model.Enqueue(
		codextest.Command("touch approved"), codextest.Command("touch declined"),
		codextest.Patch("patched", "hello"), codextest.AskUser("colour", "Which colour?", "red", "blue"),
		codextest.AskNetwork(), codextest.Say("all done"),
	)
	var asked []codexsup.RequestKind
	events := f.watch(key, codexsup.Input{Text: "go", Interactive: true}, func(turn codexsup.Turn, r codexsup.Request) {
		asked = append(asked, r.Kind)
		waiting, err := turn.Requests(f.ctx)
		f.ok(err)
		same(t, "the request that waits", waiting[0].ID, r.ID)
		if r.Kind == codexsup.RequestFileChange && !strings.Contains(r.Diff, "+hello") {
			t.Errorf("the request's diff is %q", r.Diff)
		}
		answer := codexsup.Answer{Decision: codexsup.Accept, Answers: map[string][]string{"colour": {"ultramarine"}}}
		if strings.Contains(r.Command, "declined") {
			answer.Decision = codexsup.Decline
		}
		f.refused(turn.Answer(f.ctx, r.ID, codexsup.Answer{Decision: "maybe"}), codexsup.ErrInvalidArgument)
		f.ok(turn.Answer(f.ctx, r.ID, answer))
		f.refused(turn.Answer(f.ctx, r.ID, codexsup.Answer{Decision: codexsup.Accept}), codexsup.ErrNotFound)
	})
	sameList(t, "the requests", asked, "command", "command", "fileChange", "userInput", "permissions")
	sameList(t, "the decisions", textsOf(events, codexsup.EventResolved), "accept", "decline", "accept", "accept", "accept")
	sameList(t, "the end", textsOf(events, codexsup.EventDone), "all done")
	for name, want := range map[string]bool{"approved": true, "declined": false, "patched": true} {
		same(t, name+" exists", exists(filepath.Join(f.home.Work, name)), want)
	}
	same(t, "the model got the answer", strings.Contains(strings.Join(f.home.Model.Last().ToolOutputs, ""), "ultramarine"), true)
}

func TestRequestThatNobodyCanAnswerIsDeclinedVisibly(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	f.home.Model.Enqueue(codextest.Command("touch unasked"), codextest.AskUser("q", "Well?", "yes"), codextest.Say("moving on"))
	events := f.watch(key, codexsup.Input{Text: "go"}, nil)
	same(t, "the number of notices", len(textsOf(events, codexsup.EventNotice)), 2)
	sameList(t, "the decisions", textsOf(events, codexsup.EventResolved), "decline", "decline")
	sameList(t, "the end", textsOf(events, codexsup.EventDone), "moving on")
	same(t, "the command ran", exists(filepath.Join(f.home.Work, "unasked")), false)
}

func TestHarnessAnswersRequestsRunsToolsAndSetsTheEnvironment(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Agents = map[string]codexsup.Harness{"main": {
		Tools: []codexsup.Tool{lookupTool},
		Env:   map[string]string{"GREETING": `say "hi"`},
		OnRequest: func(context.Context, codexsup.Chat, codexsup.Request) (codexsup.Answer, error) {
			return codexsup.Answer{Decision: codexsup.Accept}, nil
		},
	}}
	key := f.chat()
	f.home.Model.Enqueue(codextest.Command(`printf %s "$GREETING" > greeting`), codextest.CallTool("lookup", `{"word":"tea"}`))
	f.say(key, "go")
	same(t, "the file", f.read(filepath.Join(f.home.Work, "greeting")), `say "hi"`)
	same(t, "the tool's output", f.home.Model.Last().ToolOutputs[1], `looked up {"word":"tea"}`)

	// The thread still declares the tool once the host has stopped offering it.
	f.restart()
	f.opts.Agents = nil
	f.home.Model.Enqueue(codextest.CallTool("lookup", `{"word":"tea"}`))
	f.say(key, "again")
	if output := f.home.Model.Last().ToolOutputs[2]; !strings.Contains(output, `"executionStarted":false`) {
		t.Fatalf("the tool's output is %q", output)
	}
}

func TestFailedTurnCarriesItsCauseAndARetryIsOnlyProgress(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("[model_providers.mock]\nstream_max_retries = 2")
	key := f.chat()
	f.home.Model.Enqueue(codextest.DropStream(), codextest.Say("second try"))
	events := f.watch(key, codexsup.Input{Text: "flaky"}, nil)
	same(t, "the number of notices", len(textsOf(events, codexsup.EventNotice)), 1)
	sameList(t, "the end", textsOf(events, codexsup.EventDone), "second try")

	f.home.Model.Enqueue(codextest.Fail("quota spent, see " + f.home.Model.URL))
	in := codexsup.Input{Text: "doomed", IdempotencyKey: "k"}
	for range 2 {
		result, err := f.try(key, in)
		e := f.refused(err, codexsup.ErrTurnFailed)
		if result.Status != codexsup.Failed || !strings.Contains(e.Message, "quota spent") || strings.Contains(e.Message, "127.0.0.1") {
			t.Fatalf("the turn ended as %s: %s", result.Status, e.Message)
		}
	}
	f.say(key, "the Chat goes on")
}

func TestSubagentAsksItsChatAndDoesNotEndTheParentsTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	parent := codextest.Hold(codextest.Say("the parent's answer"))
	childEnded := make(chan struct{})
	f.home.Model.Script(func(r codextest.Request) codextest.Reply {
		switch child := r.Count("the child's task") > 0; {
		case child && !r.AfterTool:
			return codextest.Command("touch from-child")
		case child:
			close(childEnded)
			return codextest.Say("the child's answer")
		case !r.AfterTool && r.UserText() == "delegate":
			return codextest.SpawnAgent("the child's task")
		}
		return parent.Reply
	})
	go func() {
		<-childEnded
		parent.Release()
	}()
	events := f.watch(key, codexsup.Input{Text: "delegate", Interactive: true}, func(turn codexsup.Turn, r codexsup.Request) {
		same(t, "the request names its thread", r.ThreadID != "", true)
		f.ok(turn.Answer(f.ctx, r.ID, codexsup.Answer{Decision: codexsup.Accept}))
	})
	sameList(t, "the end", textsOf(events, codexsup.EventDone), "the parent's answer")
	same(t, "the child's text was streamed", strings.Contains(strings.Join(textsOf(events, codexsup.EventDelta), ""), "child"), false)
	same(t, "the child's command ran", exists(filepath.Join(f.home.Work, "from-child")), true)
}

func TestViewHasOnlyItsCallersRights(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("one")
	key, ref := f.chat("first"), codexsup.Ref{ThreadID: source.ID}
	second := func(_ any, err error) error { return err }
	calls := map[codexsup.Scope][]func(*codexsup.Supervisor) error{
		codexsup.ScopeRead: {
			func(s *codexsup.Supervisor) error { return second(s.Chats(f.ctx)) },
			func(s *codexsup.Supervisor) error { return second(s.History(f.ctx, "no such key", "")) },
			func(s *codexsup.Supervisor) error { return second(s.Attach(f.ctx, key, "")) },
		},
		codexsup.ScopeWrite: {
			func(s *codexsup.Supervisor) error { return second(s.Continue(f.ctx, ref)) },
			func(s *codexsup.Supervisor) error { return second(s.Archive(f.ctx, ref, codexsup.ArchiveOptions{})) },
			func(s *codexsup.Supervisor) error {
				return second(s.Send(f.ctx, key, codexsup.Input{Text: "/codex help"}))
			},
			func(s *codexsup.Supervisor) error { return second(s.Ask(f.ctx, key, codexsup.Input{})) },
			func(s *codexsup.Supervisor) error { return second(s.Fork(f.ctx, key, "m0")) },
			func(s *codexsup.Supervisor) error { return second(s.Release(f.ctx, key)) },
			func(s *codexsup.Supervisor) error { return s.Abandon(f.ctx, key) },
			func(s *codexsup.Supervisor) error { return second(s.NewChat(f.ctx, codexsup.ChatOptions{})) },
			func(s *codexsup.Supervisor) error { return second(s.Patch(f.ctx, key, codexsup.ChatPatch{})) },
		},
		codexsup.ScopeAdmin: {
			func(s *codexsup.Supervisor) error { return s.Delete(f.ctx, key) },
			func(s *codexsup.Supervisor) error { return s.Reset(f.ctx, key) },
			func(s *codexsup.Supervisor) error { return second(s.Bind(f.ctx, key, ref)) },
			func(s *codexsup.Supervisor) error { return second(s.Relay(f.ctx, ref, codexsup.Input{})) },
			func(s *codexsup.Supervisor) error { return second(s.Prune(f.ctx)) },
			func(s *codexsup.Supervisor) error { return s.Configure(f.opts.Settings) },
		},
	}
	ended, revoke := context.WithCancel(f.ctx)
	revoke()
	ladder := []codexsup.Scope{codexsup.ScopeRead, codexsup.ScopeWrite, codexsup.ScopeAdmin}
	for held, caller := range []codexsup.Caller{{}, {Scopes: ladder[:1]}, {Scopes: ladder[1:2]}, {Scopes: ladder[2:]}, {Scopes: ladder, Authority: ended}} {
		for need, scope := range ladder {
			for i, call := range calls[scope] {
				err := call(f.sup().As(caller))
				forbidden := err != nil && codexsup.AsError(err).Code == "forbidden"
				if forbidden != (held <= need || caller.Authority != nil) {
					t.Errorf("call %d that needs %s, by %v: %v", i, scope, caller.Scopes, err)
				}
			}
		}
	}
}

func TestInterruptingTwiceAsksCodexOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	turn, _ := f.hold(f.chat(), codexsup.Input{Text: "long"})
	f.proxy.Add(codextest.Rule{Method: "turn/interrupt", Before: func(codextest.Call) {
		if err := turn.Interrupt(f.ctx); err != nil {
			t.Error(err)
		}
	}})
	f.ok(turn.Interrupt(f.ctx))
	_, err := turn.Wait(f.ctx)
	f.ok(err)
	same(t, "the number of native interrupts", len(f.proxy.Calls("turn/interrupt")), 1)
}
