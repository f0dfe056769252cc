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

// Join is [codexsup.Supervisor.Join]. The turn's events outlast a lost connection.
func (c *Client) Join(ctx context.Context, ref codexsup.Ref, turnID string) (codexsup.JoinedTurn, error) {
	return relay.Joined{
		Life: c.life,
		Call: func(ctx context.Context, call nodecmd.JoinCall) (nodecmd.JoinReply, error) {
			return joinMethod.ask(ctx, c, joinParams{ref, call})
		},
		Stream: func(ctx context.Context, call nodecmd.JoinCall, restarted func()) iter.Seq2[codexsup.Event, error] {
			return joinEventsMethod.keep(ctx, c, joinParams{ref, call}, restarted)
		},
	}.Open(ctx, turnID)
}
