package gateway

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
)

const (
	// maxBacklog is how many bytes of one node's events may wait for one reader.
	maxBacklog = 4 << 20
	// noticeCost is charged on top of an event's bytes, so empty ones count too.
	noticeCost = 512
)

// listener is one reader of Notices. g.mu guards it.
type listener struct {
	queue []codexsup.NodeNotice
	// backlog is by node. Past maxBacklog, that node's events are dropped.
	backlog map[string]int
	wake    chan struct{}
}

// Notices gives what happens to nodes. If the reader falls far behind one node,
// that node's events give way to one notice with no Event, which asks the
// reader to look at the node afresh. See [codexsup.Fleet].
func (g *Gateway) Notices(ctx context.Context) iter.Seq[codexsup.NodeNotice] {
	ctx, cancel := within(ctx, g.life)
	l := &listener{backlog: map[string]int{}, wake: make(chan struct{}, 1)}
	g.mu.Lock()
	g.listeners[l] = struct{}{}
	g.mu.Unlock()
	context.AfterFunc(ctx, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.listeners, l)
	})
	return func(yield func(codexsup.NodeNotice) bool) {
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
			clear(l.backlog)
			g.mu.Unlock()
			for _, notice := range fresh {
				if !yield(notice) {
					return
				}
			}
		}
	}
}

// notify needs g.mu.
func (g *Gateway) notify(notice codexsup.NodeNotice) {
	for l := range g.listeners {
		if l.backlog[notice.NodeID] > maxBacklog {
			continue
		}
		l.backlog[notice.NodeID] += noticeCost + len(notice.Event) + len(notice.Payload)
		if l.backlog[notice.NodeID] > maxBacklog {
			l.queue = append(l.queue, codexsup.NodeNotice{NodeID: notice.NodeID})
		} else {
			l.queue = append(l.queue, notice)
		}
		signal(l.wake)
	}
}

// signal wakes whoever waits on a channel with room for one, now or later.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
