package main

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// attendance is one turn that is being shown, and its requests put to the
// person at the keyboard.
type attendance struct {
	a    *app
	turn codexsup.Turn
	// guest means that the turn was running before we came. Nothing that we
	// leave unanswered is declined.
	guest bool
	// outlivesUs means that the turn goes on when this process ends.
	outlivesUs bool
	// aside marks a side question. Nobody could come back to one, so it ends with us.
	aside bool
	// typed takes what is typed during the turn. Without it the keyboard is left alone.
	typed func(context.Context, console.Entered)

	view   *eventView
	typist *typist
	// stopped says that this caller asked for the turn to stop.
	stopped atomic.Bool
	// leaving says that Ctrl-D was pressed.
	leaving bool
}

// errLeft ends the showing of a turn that goes on.
var errLeft = errors.New("the turn was left running")

func servedElsewhere(service codexsup.Service) bool {
	_, remote := service.(*gateway.Client)
	return remote
}

// begin starts a turn. A --timeout bounds that call, and never the turn.
func (a *app) begin(start func() error) error {
	a.deadline.startIfChosen()
	defer a.deadline.stop()
	a.Status("Sending…")
	return start()
}

// run prints the turn to its end. Unless the person leaves it, the output ends
// with a done event whatever happens.
func (t *attendance) run(ctx context.Context) error {
	t.a.deadline.stop()
	t.view = newEventView(t.a, t.a.Err)
	t.view.showsUser = t.guest
	done, err := t.follow(ctx)
	switch {
	case errors.Is(err, errLeft):
		t.a.Out.EndLine()
		t.sayItGoesOn()
		return errLeft
	case err != nil:
		done = codexsup.Event{Type: codexsup.EventDone, TurnID: t.turn.ID(), Status: codexsup.Failed, Error: asError(cmp.Or(context.Cause(ctx), err))}
		defer t.leave(ctx, err)
	}
	t.view.ownStop = t.stopped.Load()
	if err := cmp.Or(t.a.Out.Failure(), t.view.print(done)); err != nil {
		return err
	}
	if done.Status == codexsup.Completed || done.Status == codexsup.Interrupted && t.view.ownStop {
		return nil
	}
	return shown{statusFailed}
}

// leave is for a turn whose end we will not see.
func (t *attendance) leave(ctx context.Context, why error) {
	switch {
	case t.aside:
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_ = t.turn.Interrupt(leaving) // why already says that the end is unknown
	case !t.outlivesUs:
		t.a.cancel(why) // which stops this process's turns, and none that a message has joined elsewhere
	case !t.stopped.Load() && ctx.Err() != nil:
		t.sayItGoesOn()
	}
}

func (t *attendance) sayItGoesOn() {
	t.a.hint("The turn goes on. To come back to it: %s", t.a.onSubject("attach"))
}

// follow prints the turn's events up to the last, which it returns.
func (t *attendance) follow(ctx context.Context) (codexsup.Event, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	interrupt := func() {
		t.stopped.Store(true)
		t.a.hint("Interrupting the turn. Ctrl-C again leaves.")
		if err := t.turn.Interrupt(ctx); err != nil && ctx.Err() == nil {
			t.stopped.Store(false)
			t.a.report(asError(err).While("nothing was interrupted"))
		}
	}
	t.a.onInterrupt.Store(&interrupt)
	defer t.a.onInterrupt.Store(nil)
	if t.typed != nil {
		defer t.a.Keyboard.Hold()()
	}
	t.typist = &typist{keys: t.a.Keyboard, typed: t.typed}
	t.typist.start(ctx)
	defer t.typist.stop()

	t.a.Status("Waiting for its turn…")
	for events := readAhead(ctx, t.turn); ; {
		var err error
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case ended := <-t.typist.ended:
			err = t.keyboardEnded(ended)
		case next := <-events:
			if next.err != nil || next.Type == codexsup.EventDone {
				return next.Event, next.err
			}
			if err = t.view.print(next.Event); err == nil && next.open != nil {
				err = t.settle(ctx, next.open, *next.Request)
			}
			if next.Type == codexsup.EventStarted || next.Type == codexsup.EventItem && next.Entry != nil && next.Entry.Title != "" {
				t.a.Status("Working…")
			}
		}
		if err != nil {
			return codexsup.Event{}, err
		}
	}
}

// keyboardEnded is for Ctrl-D, or a terminal that has gone.
func (t *attendance) keyboardEnded(why error) error {
	if t.leaving = true; t.outlivesUs {
		return errLeft
	}
	if errors.Is(why, console.ErrGone) {
		return why
	}
	t.a.hint("The turn runs in this process, which ends when the turn does. Ctrl-C stops it now.")
	return nil
}

// settle shows a request, and asks for its answer for as long as open lasts.
// With no keyboard it only shows what was asked.
func (t *attendance) settle(ctx, open context.Context, request codexsup.Request) error {
	a := t.a
	a.Out.EndLine()
	if a.Keyboard == nil {
		if !a.JSON {
			a.showRequest(request)
		}
		if !a.JSON && t.guest && open.Err() == nil {
			a.showHowToAnswer(request)
		}
		return nil
	}
	// A turn that is joined tells its old requests too, and their ends a moment later.
	if t.guest && !t.stillOpen(open, request.ID) {
		return ctx.Err()
	}
	a.showRequest(request)
	if a.Keyboard.Draft() != "" && t.typed != nil {
		a.hint("Send or clear your line first, and then answer.")
	}
	defer t.typist.start(ctx)
	if why := t.typist.yield(open); why != nil {
		if err := t.keyboardEnded(why); err != nil {
			return err
		}
	}
	answer, err := a.askAbout(open, request)
	switch {
	case open.Err() != nil:
		a.hint("The request is no longer open.")
		return ctx.Err()
	case errors.Is(err, console.ErrGone), err != nil && t.guest:
		return t.keyboardEnded(console.ErrGone)
	case err != nil:
		a.warn("There was no answer, so it was declined.")
		answer = codexsup.Answer{Decision: codexsup.Decline}
	}
	confirmed, err := submit(ctx, t.turn, request.ID, answer)
	if err == nil && !confirmed {
		a.hint(unconfirmedText)
	}
	switch {
	case errors.Is(err, codexsup.ErrNotFound):
		a.warn("Your answer did not count: the request had been settled elsewhere.")
	case err != nil:
		return err
	case answer.Decision == codexsup.Cancel:
		t.stopped.Store(true)
	}
	return nil
}

// unconfirmedText is all that is known of an answer which another client may have outrun.
const unconfirmedText = "Sent, and the request is settled. If another client answered at the same moment, Codex does not say whose answer it took."

// submit answers a request, and reports whether Codex is known to act on that answer.
func submit(ctx context.Context, turn codexsup.Turn, id string, answer codexsup.Answer) (confirmed bool, err error) {
	if joined, ok := turn.(codexsup.JoinedTurn); ok {
		return joined.Submit(ctx, id, answer)
	}
	return true, turn.Answer(ctx, id, answer)
}

func (t *attendance) stillOpen(ctx context.Context, id string) bool {
	_, err := openRequest(ctx, t.turn, id)
	return ctx.Err() == nil && !errors.Is(err, codexsup.ErrNotFound)
}
