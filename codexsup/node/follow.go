package node

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() { handleStream(nodecmd.Follow, (*node).follow) }

func (n *node) follow(ctx context.Context, p nodecmd.FollowParams, s stream[nodecmd.None, codexsup.Event]) (nodecmd.None, error) {
	ref, err := n.listed(ctx, p.ThreadID)
	if err != nil {
		return nodecmd.None{}, err
	}
	for event, err := range relay.Fit(n.parts.Browser.FollowSince(ctx, ref, p.SinceTurn)) {
		if err == nil {
			err = s.push(event)
		}
		if err != nil {
			return nodecmd.None{}, err
		}
	}
	return nodecmd.None{}, ctx.Err()
}
