// Package syncx has the few ways of waiting that the standard library lacks.
package syncx

import (
	"cmp"
	"context"
	"time"
)

// Until returns a context that ends with ctx or with other, unless that is nil.
// Call cancel in any case, or other keeps it in memory.
func Until(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if other == nil {
		return ctx, cancel
	}
	stop := context.AfterFunc(other, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// Sleep waits for d, or returns ctx's error.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Wake wakes whoever waits on a channel with room for one, now or later.
func Wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Either returns a context that has ended as soon as a or b has. A nil one never does.
func Either(a, b context.Context) context.Context {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	joined, cancel := Until(b, a)
	context.AfterFunc(joined, cancel)
	return either{joined, a}
}

// either does not wait for the goroutine that passes other's end on.
type either struct {
	context.Context
	other context.Context
}

func (e either) Err() error {
	if e.other.Err() != nil {
		<-e.Done()
	}
	return e.Context.Err()
}
