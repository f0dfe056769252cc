package node

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() { handleStream(nodecmd.Join, (*node).joinTurn) }

func (n *node) joinTurn(ctx context.Context, p nodecmd.JoinParams, s stream[nodecmd.None, codexsup.Event]) (reply nodecmd.JoinReply, _ error) {
	ref, err := n.listed(ctx, p.ThreadID)
	if err != nil {
		return reply, err
	}
	turn, err := n.sup.Join(ctx, ref, p.TurnID)
	if err != nil {
		return reply, err
	}
	if p.Action != nodecmd.JoinEvents {
		return relay.ServeJoined(ctx, turn, p.JoinCall)
	}
	return nodecmd.JoinReply{TurnID: turn.ID()}, pushEvents(turn.Events(ctx), s.push)
}
