package status

import (
	"context"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
)

// Board follows each host once for all who look, and only while someone does.
// Its zero value is ready to use.
type Board struct {
	mu    sync.Mutex
	feeds map[source]*feed
}

// source is a local home or a node.
type source struct {
	home       *homes.Home
	withDaemon bool
	nodeID     string
}

type feed struct {
	stop      context.CancelFunc
	latest    *report
	listeners map[*listener]bool
}

type listener struct{ tell func(report) }

// listen calls tell, which must not block, with a source's latest report and each later one.
// It starts follow if nobody was listening.
func (b *Board) listen(l *life.Life, from source, follow func(context.Context, func(report)), tell func(report)) (leave func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f := b.feeds[from]
	if f == nil {
		ctx, stop := context.WithCancel(l.Open)
		f = &feed{stop: stop, listeners: map[*listener]bool{}}
		if b.feeds == nil {
			b.feeds = map[source]*feed{}
		}
		b.feeds[from] = f
		l.Spawn(func() { follow(ctx, func(r report) { b.publish(f, r) }) })
	}
	own := &listener{tell}
	if f.listeners[own] = true; f.latest != nil {
		tell(*f.latest)
	}
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if delete(f.listeners, own); len(f.listeners) == 0 {
			f.stop()
			delete(b.feeds, from)
		}
	}
}

func (b *Board) publish(f *feed, r report) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f.latest = &report{items: r.items, err: r.err}
	for l := range f.listeners {
		l.tell(r)
	}
}
