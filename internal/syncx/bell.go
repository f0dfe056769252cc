package syncx

import (
	"context"
	"sync"
)

// Bell wakes any number of listeners, and never waits for one. Its zero value
// is ready to use.
type Bell struct {
	listeners sync.Map // chan struct{} → nothing
}

// Listen returns a channel that has a value after each Ring, until ctx ends.
// Rings that were not received yet count as one.
func (b *Bell) Listen(ctx context.Context) <-chan struct{} {
	rung := make(chan struct{}, 1)
	b.listeners.Store(rung, nil)
	context.AfterFunc(ctx, func() { b.listeners.Delete(rung) })
	return rung
}

// Ring wakes every listener.
func (b *Bell) Ring() {
	for rung := range b.listeners.Range {
		Wake(rung.(chan struct{}))
	}
}
