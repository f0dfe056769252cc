package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// app is what one command runs with.
type app struct {
	flags
	*console.Console

	// ctx ends with a signal or the timeout, and has either as its cause.
	ctx      context.Context
	cancel   context.CancelCauseFunc
	deadline *deadline
	// onInterrupt, if set, takes the next Ctrl-C in place of ending the command.
	onInterrupt atomic.Pointer[func()]
	// subject and subjectChat are what the command line named, for the next step after an error.
	subject     codexsup.Ref
	subjectChat string
	// place is the command's --host and --agent, if it has them.
	place *place
	// service is what connect has returned.
	service codexsup.Service
	// warned has the warnings that were given already.
	warned     []string
	passedOver sync.Once
	// shared is the store that sharedStore has opened.
	shared  store.Store
	closers []func() error
}

var errStopped = codexsup.ErrUnavailable.Errorf("stopped before the end")

func newApp(ctx context.Context, screen *console.Console, f flags) *app {
	a := &app{flags: f, Console: screen}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	a.deadline = newDeadline(a.cancel)
	if a.deadline.firm = f.Timeout != nil; a.deadline.firm {
		a.deadline.limit = time.Duration(*f.Timeout) * time.Millisecond
	}

	// Taking SIGPIPE makes a closed pipe an error, after which we stop Codex in good order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup keeps its effect
			signal.Notify(signals, s)
		}
	}
	go a.obey(signals)
	return a
}

// obey ends the command at a signal. The one after that ends the process at once.
func (a *app) obey(signals chan os.Signal) {
	defer signal.Stop(signals)
	for {
		select {
		case s := <-signals:
			if s == os.Interrupt {
				a.Break()
			}
			if handle := a.onInterrupt.Swap(nil); handle != nil && s == os.Interrupt {
				go (*handle)()
			} else {
				a.cancel(errStopped)
			}
		case <-a.ctx.Done():
			return
		}
	}
}

func (a *app) atExit(close func() error) { a.closers = append(a.closers, close) }

// background runs work until the command ends, and before what was opened earlier is closed.
func (a *app) background(ctx context.Context, work func(context.Context)) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	a.atExit(func() error {
		stop()
		running.Wait()
		return nil
	})
}

// logger writes the SDK's warnings to standard error.
func (a *app) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(a.Err, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

// finish closes what the command opened, and returns its error as the user should hear it.
func (a *app) finish(err error) error {
	a.deadline.stop()
	// "Uncertain" and a gate's refusal say more than the timeout would.
	if cause := context.Cause(a.ctx); cause != nil && err != nil &&
		!errors.As(err, new(shown)) && errors.Is(asError(err), codexsup.ErrUnavailable) {
		err = cause
	}
	if a.URL != "" && errors.Is(err, codexsup.ErrForbidden) && !a.Admin &&
		strings.Contains(err.Error(), "missing scope: "+string(codexsup.ScopeAdmin)) {
		err = codexsup.ErrForbidden.Errorf("%v; add --admin", err)
	}
	for _, close := range slices.Backward(a.closers) {
		err = cmp.Or(err, close())
	}
	a.cancel(nil)
	return cmp.Or(err, a.Out.Failure())
}

// unlessStopped is for a command that runs until Ctrl-C, which is then no failure.
func (a *app) unlessStopped(err error) error {
	if context.Cause(a.ctx) == errStopped {
		return nil
	}
	return err
}

// print writes a result as JSON or for a person.
func (a *app) print(result any, forPerson func()) error {
	if a.JSON {
		return a.Out.JSON(result)
	}
	forPerson()
	return nil
}

// hint tells a person what happened or what to do next, away from the results.
func (a *app) hint(format string, args ...any) { a.Err.Paint(console.Dim, format+"\n", args...) }

func (a *app) warn(format string, args ...any) { a.Err.Paint(console.Yellow, format+"\n", args...) }

type okResult struct {
	OK bool `json:"ok"`
}

// printLine writes one step of a stream, and fails once nobody reads it.
func (a *app) printLine(step any, forPerson func()) error {
	if a.JSON {
		return a.Out.JSONLine(step)
	}
	forPerson()
	return a.Out.Failure()
}
