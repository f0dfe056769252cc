package codexsup

import (
	"context"
	"iter"
)

// turnHandle is a liveTurn as one caller may use it.
type turnHandle struct {
	turn   *liveTurn
	caller Caller
}

func (h turnHandle) ID() string { return h.turn.id }

func (h turnHandle) Events(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for event, err := range h.turn.follow(ctx) {
			if revoked := h.caller.Require(ScopeRead); revoked != nil {
				yield(Event{}, revoked)
				return
			}
			if !yield(event, err) {
				return
			}
		}
	}
}

func (h turnHandle) Wait(ctx context.Context) (Result, error) { return Finish(h.Events(ctx)) }

func (h turnHandle) Requests(context.Context) ([]Request, error) {
	if err := h.caller.Require(ScopeRead); err != nil {
		return nil, err
	}
	return h.turn.waiting(), nil
}

func (h turnHandle) Answer(_ context.Context, requestID string, answer Answer) error {
	if err := h.caller.Require(h.turn.scope); err != nil {
		return err
	}
	return h.turn.answer(requestID, answer)
}

func (h turnHandle) Interrupt(context.Context) error {
	if err := h.caller.Require(ScopeWrite); err != nil {
		return err
	}
	return h.turn.interrupt()
}
