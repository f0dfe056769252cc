package gateway

import (
	"context"
	"iter"
	"slices"

	"github.com/codexsup/go-sdk/internal/syncx"
)

// listener is one reader of Notices. g.mu guards it.
type listener struct {
	// queue has each node at most once.
	queue []string
	wake  chan struct{}
}

// Notices gives the id of each node that comes, goes or changes. One notice
// stands for all that a reader has missed of a node. See [codexsup.Fleet].
func (g *Gateway) Notices(ctx context.Context) iter.Seq[string] {
	ctx, cancel := syncx.Until(ctx, g.life)
	l := &listener{wake: make(chan struct{}, 1)}
	g.mu.Lock()
	g.listeners[l] = struct{}{}
	g.mu.Unlock()
	context.AfterFunc(ctx, func() {
		cancel()
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.listeners, l)
	})
	return func(yield func(string) bool) {
		defer cancel()
		for {
			select {
			case <-l.wake:
			case <-ctx.Done():
				return
			}
			g.mu.Lock()
			fresh := l.queue
			l.queue = nil
			g.mu.Unlock()
			for _, id := range fresh {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// notify needs g.mu.
func (g *Gateway) notify(nodeID string) {
	for l := range g.listeners {
		if !slices.Contains(l.queue, nodeID) {
			l.queue = append(l.queue, nodeID)
		}
		syncx.Wake(l.wake)
	}
}
