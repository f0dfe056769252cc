package turns

import (
	"context"
	"sync/atomic"

	"github.com/codexsup/go-sdk/internal/syncx"
)

// Sends counts the Sends that are under way, each with those queued behind it.
type Sends struct {
	running atomic.Int64
	ended   syncx.Bell
}

// Begin counts one until end is called.
func (s *Sends) Begin() (end func()) {
	s.running.Add(1)
	return func() {
		s.running.Add(-1)
		s.ended.Ring()
	}
}

// Wait returns once there are none.
func (s *Sends) Wait(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for ended := s.ended.Listen(ctx); s.running.Load() > 0; {
		select {
		case <-ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
