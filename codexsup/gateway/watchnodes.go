package gateway

import (
	"context"
	"iter"
	"reflect"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// WatchNodes gives what ListNodes would, at once and after each change, until
// ctx ends. A slow reader gets only the newest.
func (g *Gateway) WatchNodes(ctx context.Context) iter.Seq2[[]NodeStatus, error] {
	return func(yield func([]NodeStatus, error) bool) {
		ctx, cancel := syncx.Until(ctx, g.life)
		defer cancel()
		changed := g.changed.Listen(ctx)
		for {
			if nodes, err := g.ListNodes(ctx); !yield(nodes, err) || err != nil {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}

// reconcileWatchers needs g.mu.
func (g *Gateway) reconcileWatchers(statuses []NodeStatus) {
	if !reflect.DeepEqual(statuses, g.watched) {
		g.watched = statuses
		g.changed.Ring()
	}
}

var watchNodesMethod = streaming("codexsup.nodes.watch", func(ctx context.Context, c *call, _ none) iter.Seq2[[]NodeStatus, error] {
	return c.server.WatchNodes(ctx)
}, codexsup.ScopePairing, codexsup.ScopeRead)

// WatchNodes is [Gateway.WatchNodes]. It needs [codexsup.ScopeRead] too, and
// outlasts a lost connection.
func (c *Client) WatchNodes(ctx context.Context) iter.Seq2[[]NodeStatus, error] {
	return watchNodesMethod.keep(ctx, c, none{}, func() {})
}
