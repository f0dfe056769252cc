package codexsup_test

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

// beforeEffect is a log that calls a function before each effect of an operation.
type beforeEffect struct {
	slog.Handler
	call func(model.Kind)
}

func (beforeEffect) Enabled(context.Context, slog.Level) bool { return true }

func (b beforeEffect) Handle(_ context.Context, r slog.Record) error {
	for attr := range r.Attrs {
		if r.Message == "effect" && attr.Key == "kind" {
			b.call(model.Kind(attr.Value.String()))
		}
	}
	return nil
}

func TestAnAnswerThatTheTerminalOutrunsIsTold(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	var outrun func()
	f.opts.Logger = slog.New(beforeEffect{slog.DiscardHandler, func(kind model.Kind) {
		if kind == model.ReplyJoined {
			outrun()
		}
	}})
	for _, prompt := range []string{"run true", "patch file"} {
		for _, ours := range []codexsup.Decision{codexsup.Accept, codexsup.Decline} {
			id, events, err := codextest.BeginTurn(f.ctx, theirs, "", prompt)
			f.ok(err)
			await := func(wanted func(appserver.Event) bool) (event appserver.Event) {
				for !wanted(event) {
					event = expect.Must(events.Next(f.ctx))(t)
				}
				return event
			}
			native := await(func(e appserver.Event) bool { return e.Request != nil }).Request
			outrun = func() {
				if ours == codexsup.Accept {
					f.ok(native.Decline(f.ctx))
				} else {
					f.ok(native.Accept(f.ctx, false))
				}
				await(func(e appserver.Event) bool { return e.Method == appserver.EventTurnCompleted })
			}
			turn := expect.Must(f.sup().Join(f.ctx, codexsup.Ref{ThreadID: id}, ""))(t)
			f.refused(turn.Answer(f.ctx, expect.Must(turn.Requests(f.ctx))(t)[0].ID, decide(ours)), codexsup.ErrNotFound)
		}
	}
}

func TestAnAnswerIsConfirmedOnlyByWhatCodexDoes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	for _, c := range []struct {
		prompt    string
		decision  codexsup.Decision
		confirmed bool
	}{
		{"patch file", codexsup.Decline, true},
		{"run true", codexsup.AcceptForSession, false},
		{"run while [ -d $PWD ]; do sleep 0.1; done", codexsup.Accept, false},
		{"ask Go on?", codexsup.Decline, false},
	} {
		id, events, err := codextest.BeginTurn(f.ctx, theirs, "", c.prompt)
		f.ok(err)
		for expect.Must(events.Next(f.ctx))(t).Request == nil {
			continue
		}
		turn := expect.Must(f.sup().Join(f.ctx, codexsup.Ref{ThreadID: id}, ""))(t)
		request := expect.Must(turn.Requests(f.ctx))(t)[0]
		same(t, c.prompt+" is confirmed", expect.Must(turn.Submit(f.ctx, request.ID, decide(c.decision)))(t), c.confirmed)
	}
}

func TestStoppingAJoinedTurnPausesItsGoal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	held := obeyPrompts(f.home)
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	id := inDaemon(t, theirs, "hold on")
	<-held.Started
	f.ok(theirs.Write(f.ctx, nil, "thread/goal/set", map[string]string{"threadId": id, "objective": "Go on for ever."}, nil))
	turn := expect.Must(f.sup().Join(f.ctx, codexsup.Ref{ThreadID: id}, ""))(t)
	f.ok(turn.Interrupt(f.ctx))
	same(t, "the end", expect.Must(turn.Wait(f.ctx))(t).Status, codexsup.Interrupted)
	same(t, "the goal", expect.Must(theirs.ReadGoal(f.ctx, id))(t).Status, appserver.GoalPaused)
}

func TestAnAnswerCutOffAtAnyEffectIsNeitherLostNorGivenToTheNextRequest(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure(`approval_policy = "on-request"`)
	f.home.Model.Script(func(r codextest.Request) codextest.Reply {
		return codextest.Command(fmt.Sprintf("echo %d >> ran", len(r.ToolOutputs)+1))
	})
	ref := codexsup.Ref{ThreadID: inDaemon(t, codextest.Dial(t, f.home.Daemon(t).Options), "count")}
	watchStatus(f.ctx, t, f.sup()).until("waiting")
	turn := expect.Must(f.sup().Join(f.ctx, ref, ""))(t)
	// The operation's connection and claim go, and it writes no more, as after a kill.
	effectsLeft := 0
	f.opts.Logger = slog.New(beforeEffect{slog.DiscardHandler, func(model.Kind) {
		if effectsLeft--; effectsLeft == 0 {
			runtime.Goexit()
		}
	}})
	victim := expect.Must(f.open().Join(f.ctx, ref, turn.ID()))(t)
	waiting := func(n int) (request codexsup.Request) {
		f.eventually(fmt.Sprint("request ", n, " waits"), func() bool {
			for _, request = range expect.Must(turn.Requests(f.ctx))(t) {
				return codexsup.Script(request.Command) == fmt.Sprintf("echo %d >> ran", n)
			}
			return false
		})
		return request
	}

	want, tooLate := "", 0
	for n, survived := 1, false; !survived; n++ {
		request := waiting(n)
		effectsLeft = n
		var answering sync.WaitGroup
		answering.Go(func() { survived = victim.Answer(f.ctx, request.ID, decide(codexsup.Accept)) == nil })
		answering.Wait()
		if err := turn.Answer(f.ctx, request.ID, decide(codexsup.Accept)); err != nil {
			f.refused(err, codexsup.ErrNotFound)
			tooLate++
		}
		waiting(n + 1)
		want += fmt.Sprintln(n)
		same(t, "what has run", f.read(filepath.Join(f.home.Work, "ran")), want)
	}
	// At most the cut after the reply, and the run with no cut, have answered.
	if tooLate < 1 || tooLate > 2 {
		t.Errorf("%d answers came too late", tooLate)
	}
}
