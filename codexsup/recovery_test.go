package codexsup_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// sendThroughFault sends once under the fault and again without, with one key.
// Whatever happened, the Chat and its thread end with that message once.
func (f *fixture) sendThroughFault(key, method string, w writeFault) {
	in := codexsup.Input{Text: "exactly once", IdempotencyKey: "k"}
	earlier := len(f.proxy.Calls(method))
	turn, err := f.arm(method, w).Send(f.ctx, key, in)
	if err == nil {
		_, err = turn.Wait(f.ctx)
	}
	if w.attempts(method) == 1 && err == nil && method != "turn/start" {
		f.t.Fatal("the fault went unnoticed")
	}
	same(f.t, "the number of attempts", len(f.proxy.Calls(method))-earlier, w.attempts(method))

	if _, err := f.try(key, in); err != nil {
		f.t.Fatalf("the repeat: %v", err)
	}
	f.say(key, "and on")
	request := f.home.Model.Last()
	same(f.t, "the copies of the message in the thread", len(slices.DeleteFunc(request.Texts("user"), func(s string) bool { return s != in.Text })), 1)
	same(f.t, "the copies of the mirror in the thread", request.Count("re from the source"), 1)
	same(f.t, "the copies of the message in the Chat", len(f.messageIDs(key, in.Text)), 1)
	chat := f.history(key)
	for _, call := range f.proxy.Calls("thread/archive") {
		if call.ThreadID == chat.ThreadID || call.ThreadID == chat.SourceThreadID {
			f.t.Fatalf("thread %s was archived", call.ThreadID)
		}
	}
}

func TestFirstTurnSurvivesAFaultAtEachNativeWrite(t *testing.T) {
	t.Parallel()
	methods := []string{"thread/fork", "thread/unsubscribe", "thread/start", "thread/inject_items", "turn/start"}
	eachFault(t, methods, func(f *fixture, method string, w writeFault) { f.sendThroughFault(f.chat(), method, w) })
}

func TestRefreshSurvivesAFaultAtEachNativeWrite(t *testing.T) {
	t.Parallel()
	eachFault(t, []string{"thread/resume", "thread/inject_items"}, func(f *fixture, method string, w writeFault) {
		key := f.chat("first")
		thread := f.history(key).ThreadID
		f.restart()
		f.sendThroughFault(key, method, w)
		same(f.t, "the binding", f.history(key).ThreadID, thread)
		same(f.t, "the turn follows a refresh", f.home.Model.Last().Count(refreshWords) > 0, true)
	})
}

func TestColdResumeAddsOneRefreshAndAWarmTurnNone(t *testing.T) {
	t.Parallel()
	for _, shared := range []bool{false, true} {
		f := newFixture(t)
		policy := "Policy one."
		f.opts.Agents = map[string]codexsup.Harness{"main": {
			Prompt: func(context.Context, codexsup.Chat, string) (string, error) { return policy, nil },
		}}
		source := f.source("from the source")
		if shared {
			f.share()
		}
		key := f.branch(source.ID).Key
		expect := func(refreshes int) {
			t.Helper()
			f.say(key, "go")
			request := f.home.Model.Last()
			same(t, "the number of refreshes", request.Count(refreshWords), refreshes)
			developer := slices.DeleteFunc(request.Texts("developer"), func(s string) bool { return !strings.Contains(s, "Policy ") })
			same(t, "the newest policy is the current one", strings.Contains(developer[len(developer)-1], policy), true)
		}
		expect(0)
		expect(0)
		f.restart()
		expect(1)
		expect(1)
		policy = "Policy two."
		expect(2)
		expect(2)
	}
}

func TestAnotherSubscriberKeepsAConfigurationFromCountingAsApplied(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("from the source")
	other := f.share()
	key := f.branch(source.ID).Key
	f.say(key, "first")
	thread := f.history(key).ThreadID
	_, err := other.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: thread})
	f.ok(err)

	// While the thread is warm, the other client's turns are only taken in.
	release := f.runElsewhere(other, thread, "theirs")
	_, err = f.try(key, codexsup.Input{Text: "must not steer their turn"})
	f.refused(err, codexsup.ErrThreadActive)
	release()
	f.say(key, "ours")

	f.restart()
	_, err = f.try(key, codexsup.Input{Text: "must not run unconfigured"})
	f.refused(err, codexsup.ErrHeldElsewhere)
	_, err = other.Unsubscribe(f.ctx, nil, thread)
	f.ok(err)
	f.say(key, "alone")
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "first", "theirs", "ours", "alone")
}

func TestCodexDyingInMidTurnEndsTheTurnAndTheChatGoesOn(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat("first")
	in := codexsup.Input{Text: "cut short", IdempotencyKey: "k"}
	turn, _ := f.hold(key, in)
	f.proxy.Kill()
	result, err := turn.Wait(f.ctx)
	f.refused(err, codexsup.ErrUnavailable)
	same(t, "the status", result.Status, codexsup.Failed)

	asked := f.home.Model.Count()
	_, err = f.try(key, in)
	f.ok(err)
	same(t, "the number of model requests", f.home.Model.Count(), asked)
	f.say(key, "next")
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "first", "cut short", "next")
}

func TestRetiredConnectionFinishesItsOtherTurnsAndFreesTheTroubledChat(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	healthy, troubled := f.chat("first"), f.chat("first")
	turn, held := f.hold(healthy, codexsup.Input{Text: "long"})

	// A reply that cannot be read is as uncertain as one that never comes.
	f.proxy.Add(codextest.Rule{Method: "turn/start", Rewrite: func(jsonx.Raw) jsonx.Raw { return jsonx.Raw(`{"turn":7}`) }})
	_, _ = f.try(troubled, codexsup.Input{Text: "unanswered"})
	f.say(troubled, "on the new connection")
	starts := f.proxy.Calls("turn/start")
	same(t, "the connection was reused", starts[len(starts)-1].Conn == starts[0].Conn, false)
	_, during := f.proxy.Connections()

	held.Release()
	result, err := turn.Wait(f.ctx)
	f.ok(err)
	same(t, "the other Chat's turn", result, codexsup.Result{Status: codexsup.Completed, Text: "held reply"})
	f.eventually("the retired connection closes", func() bool {
		_, open := f.proxy.Connections()
		return open == during-1
	})
	f.say(healthy, "next")
}

func TestReleaseHandsTheThreadToCodexAndItsTurnsComeBackOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key, neighbour := f.chat("first"), f.chat()
	turn, held := f.hold(neighbour, codexsup.Input{Text: "long"})
	handoff, err := f.sup().Release(f.ctx, key)
	f.ok(err)
	same(t, "the command", handoff.Command, "codex resume "+f.history(key).ThreadID)

	codex := f.home.Dial(t)
	_, err = codextest.RunTurn(f.ctx, codex, handoff.ThreadID, "typed in Codex")
	f.ok(err)
	finish := f.runElsewhere(codex, handoff.ThreadID, "still running")
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "first", "typed in Codex")
	finish()
	_, err = f.try(key, codexsup.Input{Text: "must not run"})
	if e := f.refused(err, codexsup.ErrHeldElsewhere); e.HeldBy == nil || e.HeldBy.PID != codex.Info().PID {
		t.Fatalf("%v names the holder %+v", e, e.HeldBy)
	}
	f.ok(codex.Close())
	f.say(key, "back")
	held.Release()
	result, err := turn.Wait(f.ctx)
	f.ok(err)
	same(t, "the other Chat's turn", result.Status, codexsup.Completed)
	f.restart()
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "first", "typed in Codex", "still running", "back")
}

func TestIdleChatFreesItsThreadByItself(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.IdleRelease = time.Millisecond
	key := f.chat("one", "two", "three")
	thread, codex := f.history(key).ThreadID, f.home.Dial(t)
	f.eventually("Codex can resume the thread", func() bool {
		_, err := codex.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: thread})
		if !errors.Is(err, appserver.ErrHeld) {
			f.ok(err)
		}
		return err == nil
	})
}

func TestCloseInterruptsARunningTurnAndRecordsIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat()
	turn, _ := f.hold(key, codexsup.Input{Text: "long"})
	closed := f.sup()
	f.restart()
	result, _ := turn.Wait(f.ctx)
	same(t, "the turn completed", result.Status == codexsup.Completed, false)
	_, open := f.proxy.Connections()
	same(t, "the number of Codex processes", open, 0)
	_, err := closed.Chats(f.ctx)
	f.refused(err, codexsup.ErrUnavailable)

	history := f.history(key)
	same(t, "the Chat is busy", history.Busy, false)
	same(t, "the turn's status", history.Messages[len(history.Messages)-1].Status, codexsup.Interrupted)
	f.say(key, "next")
}

func TestIdleChatFreesItsThreadThoughAnotherHostHadTheClaimAtFirst(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.IdleRelease = time.Second
	other := f.open()
	key := f.chat("first")
	// Each attempt keeps the claim for longer than the idle time while it waits.
	f.eventually("the other host can send", func() bool {
		turn, err := other.Send(f.ctx, key, codexsup.Input{Text: "from the other host"})
		if errors.Is(err, codexsup.ErrHeldElsewhere) {
			time.Sleep(2 * f.opts.IdleRelease)
			return false
		}
		f.ok(err)
		_, err = turn.Wait(f.ctx)
		f.ok(err)
		return true
	})
}

// Codex writes a message for the model, then for its turn, and then to its
// database of turns. A kill can fall between any two.
func TestMessageThatAKilledCodexHalfWroteIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for name, records := range map[string]int{"for the model": 1, "for its turn": 2} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			halfWrite(t, records)
		})
	}
}

func halfWrite(t *testing.T, records int) {
	f := newFixture(t).proxied()
	var older map[string]string
	var rolloutPath string
	adjust := f.opts.AppServer
	databases := func() []string {
		paths, err := filepath.Glob(filepath.Join(f.home.Dir, "*history*.sqlite*"))
		f.ok(err)
		return paths
	}
	rewind := make(chan struct{}, 1)
	f.opts.AppServer = func(o *appserver.Options) {
		adjust(o)
		o.Connect = func(ctx context.Context) (io.ReadWriteCloser, error) {
			select {
			case <-rewind:
				for _, path := range databases() {
					_ = os.Remove(path)
				}
				for path, data := range older {
					_ = os.WriteFile(path, []byte(data), 0o600)
				}
				kept, left := "", records
				for line := range strings.Lines(f.read(rolloutPath)) {
					if kept += line; strings.Contains(line, "exactly once") {
						if left--; left == 0 {
							break
						}
					}
				}
				_ = os.WriteFile(rolloutPath, []byte(kept), 0o600)
			default:
			}
			return f.proxy.Connect(ctx)
		}
	}
	key := f.chat("first")
	rolloutPath = f.rolloutOf(key)
	f.restart()
	older = map[string]string{}
	for _, path := range databases() {
		older[path] = f.read(path)
	}

	held := codextest.Hold(codextest.Say("never"))
	f.home.Model.Enqueue(held.Reply)
	f.proxy.Add(codextest.Rule{Method: "turn/start", Fault: codextest.KillBeforeReply, BeforeReply: func(codextest.Call) {
		<-held.Started
		rewind <- struct{}{}
	}})
	in := codexsup.Input{Text: "exactly once", IdempotencyKey: "k"}
	_, err := f.try(key, in)
	f.refused(err, codexsup.ErrUnavailable)
	messages := f.history(key).Messages
	same(t, "its fate", messages[len(messages)-1].Delivery, "delivered")

	asked := f.home.Model.Count()
	result, err := f.try(key, in)
	f.ok(err)
	same(t, "the status", result.Status, codexsup.Interrupted)
	same(t, "the number of model requests", f.home.Model.Count(), asked)
	f.say(key, "next")
	same(t, "the copies in the model's input", f.home.Model.Last().Count("exactly once"), 1)
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "first", "exactly once", "next")
}
