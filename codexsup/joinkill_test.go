package codexsup_test

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// effectAxe ends an operation's goroutine before one of its effects. Its
// connection and its claim go, and nothing more is written, as after a kill.
type effectAxe struct {
	slog.Handler
	left int
}

func (*effectAxe) Enabled(context.Context, slog.Level) bool { return true }

func (a *effectAxe) Handle(_ context.Context, r slog.Record) error {
	if r.Message == "effect" {
		if a.left--; a.left == 0 {
			runtime.Goexit()
		}
	}
	return nil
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
	axe := &effectAxe{Handler: slog.DiscardHandler}
	f.opts.Logger = slog.New(axe)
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
		axe.left = n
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
