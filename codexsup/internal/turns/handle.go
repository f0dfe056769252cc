package turns

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// handle is a Live turn as one caller may use it.
type handle struct {
	turn   *Live
	caller api.Caller
}

// As is the turn with a caller's rights. It is a pointer, so that a host can
// compare turns and key a map by them.
func (t *Live) As(caller api.Caller) api.Turn { return &handle{t, caller} }

func (h handle) ID() string { return h.turn.ID }

func (h handle) Events(ctx context.Context) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		for event, err := range h.turn.follow(ctx) {
			if revoked := h.caller.Require(api.ScopeRead); revoked != nil {
				yield(api.Event{}, revoked)
				return
			}
			if !yield(event, err) {
				return
			}
		}
	}
}

func (h handle) Wait(ctx context.Context) (api.Result, error) { return api.Finish(h.Events(ctx)) }

func (h handle) Requests(context.Context) ([]api.Request, error) {
	if err := h.caller.Require(api.ScopeRead); err != nil {
		return nil, err
	}
	return h.turn.Waiting(), nil
}

func (h handle) Answer(ctx context.Context, requestID string, answer api.Answer) error {
	if err := h.caller.Require(h.turn.Scope); err != nil {
		return err
	}
	return h.turn.Answer(ctx, requestID, answer)
}

func (h handle) Interrupt(ctx context.Context) error {
	if err := h.caller.Require(api.ScopeWrite); err != nil {
		return err
	}
	_, err := h.turn.Stop(ctx)
	return err
}
