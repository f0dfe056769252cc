package gateway

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
)

type followParams struct {
	codexsup.Ref
	// SinceTurn is the turn to begin with, in place of the newest.
	SinceTurn string `json:"sinceTurnId,omitzero"`
}

var followMethod = streaming("codexsup.follow", func(ctx context.Context, c *call, p followParams) iter.Seq2[codexsup.Event, error] {
	return relay.Fit(adapter.Of(c.sup).Browser.FollowSince(ctx, p.Ref, p.SinceTurn))
})

// Follow is [codexsup.Supervisor.Follow]. It outlasts a lost connection and a
// restart of the Gateway, and then gives what it missed.
func (c *Client) Follow(ctx context.Context, ref codexsup.Ref) iter.Seq2[codexsup.Event, error] {
	return func(yield func(codexsup.Event, error) bool) {
		var seen relay.Seen
		for event, err := range followMethod.resume(ctx, c, func() followParams { return followParams{ref, seen.Turn()} }, seen.Restart) {
			if event, fresh := seen.Fresh(event); (fresh || err != nil) && !yield(event, err) {
				return
			}
		}
	}
}
