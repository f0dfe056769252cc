package gateway

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/nodecmd"
)

type joinParams struct {
	codexsup.Ref
	nodecmd.JoinCall
}

var joinMethod = writing("codexsup.join", func(ctx context.Context, c *call, p joinParams) (nodecmd.JoinReply, error) {
	turn, err := c.sup.Join(ctx, p.Ref, p.TurnID)
	if err != nil {
		return nodecmd.JoinReply{}, err
	}
	return relay.ServeJoined(ctx, turn, p.JoinCall)
})

var joinEventsMethod = streaming("codexsup.join.events", func(ctx context.Context, c *call, p joinParams) iter.Seq2[codexsup.Event, error] {
	turn, err := c.sup.Join(ctx, p.Ref, p.TurnID)
	if err != nil {
		return func(yield func(codexsup.Event, error) bool) { yield(codexsup.Event{}, err) }
	}
	return relay.Fit(turn.Events(ctx))
})

// Join is [codexsup.Supervisor.Join]. The turn's events fail if the connection ends.
func (c *Client) Join(ctx context.Context, ref codexsup.Ref, turnID string) (codexsup.Turn, error) {
	return relay.Joined{
		Call: func(ctx context.Context, call nodecmd.JoinCall) (nodecmd.JoinReply, error) {
			return joinMethod.ask(ctx, c, joinParams{ref, call})
		},
		Stream: func(ctx context.Context, call nodecmd.JoinCall) iter.Seq2[codexsup.Event, error] {
			return joinEventsMethod.follow(ctx, c, joinParams{ref, call})
		},
	}.Open(ctx, turnID)
}
