package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// runTurn starts a turn and prints it to its end. Once it has started, the
// output ends with a done event whatever happens.
func (a *app) runTurn(ctx context.Context, start func(context.Context) (codexsup.Turn, error)) error {
	a.deadline.start()
	a.Status("Sending…")
	turn, err := start(ctx)
	a.deadline.stop()
	if err != nil {
		return err
	}
	view := newEventView(a, a.Err)
	done, err := a.attend(ctx, turn, view)
	if err != nil {
		// In this process the turn would end with us. Through a Gateway it must too,
		// or it would wait for answers that nobody is left to give.
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_ = turn.Interrupt(leaving) // err already says that the end is unknown
		done = codexsup.Event{Type: codexsup.EventDone, TurnID: turn.ID(), Status: codexsup.Failed, Error: asError(cmp.Or(context.Cause(ctx), err))}
	}
	if err := cmp.Or(a.Out.Failure(), view.print(done)); err != nil {
		return err
	}
	if done.Status == codexsup.Failed {
		return shown{statusFailed}
	}
	return nil
}

// attend prints a turn's events up to the last, which it returns, and puts its
// requests to the person at the keyboard.
func (a *app) attend(ctx context.Context, turn codexsup.Turn, view *eventView) (codexsup.Event, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	interrupt := func() {
		a.hint("Interrupting the turn. Ctrl-C again leaves.")
		if err := turn.Interrupt(ctx); err != nil && ctx.Err() == nil {
			a.warn("The turn could not be interrupted: %v", err)
		}
	}
	a.onInterrupt.Store(&interrupt)
	defer a.onInterrupt.Store(nil)

	for event, err := range turn.Events(ctx) {
		if err != nil || event.Type == codexsup.EventDone {
			return event, err
		}
		if err := view.print(event); err != nil {
			return event, err
		}
		switch {
		case event.Type == codexsup.EventStarted:
			a.Status("Working…")
		case event.Type == codexsup.EventRequest && event.Request != nil:
			if err := a.settle(ctx, turn, *event.Request); err != nil {
				return event, err
			}
		}
	}
	return codexsup.Event{}, codexsup.ErrUnavailable.Errorf("the turn's events stopped before its end; `codexsup history` shows how far it got")
}

// settle asks for the answer to a request. With no keyboard the SDK declines
// it, and this only shows what was asked.
func (a *app) settle(ctx context.Context, turn codexsup.Turn, request codexsup.Request) error {
	if a.JSON && a.Keyboard == nil {
		return nil
	}
	a.Out.EndLine()
	a.showRequest(request)
	if a.Keyboard == nil {
		return nil
	}
	open, settled := context.WithCancel(ctx)
	defer settled()
	// Another client may answer first, or the turn may end. A second reader sees that.
	go func() {
		defer settled()
		for event, err := range turn.Events(open) {
			if err != nil || event.Type == codexsup.EventResolved && event.RequestID == request.ID {
				return
			}
		}
	}()
	answer, err := a.askAbout(open, request)
	if open.Err() != nil {
		a.hint("The request is no longer open.")
		return ctx.Err()
	}
	if err != nil {
		a.warn("There was no answer, so it was declined.")
		answer = codexsup.Answer{Decision: codexsup.Decline}
	}
	if err := turn.Answer(ctx, request.ID, answer); !errors.Is(err, codexsup.ErrNotFound) {
		return err
	}
	return nil
}
