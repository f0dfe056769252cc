package turns

import (
	"sync"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// rebinding is the one change of thread that a turn's tools may ask for.
type rebinding struct {
	mu    sync.Mutex
	bind  func() error
	ended bool
}

func (b *rebinding) Reserve(bind func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ended || b.bind != nil {
		return api.ErrChatBusy.Errorf("a turn can attach one fork, while it runs")
	}
	b.bind = bind
	return nil
}

// Settle runs once the turn's claim is gone, and before anyone hears of its end.
func (b *rebinding) Settle(turn *Live) {
	b.mu.Lock()
	b.ended = true
	b.mu.Unlock()
	if b.bind == nil {
		return
	}
	if err := b.bind(); err != nil {
		turn.Emit(api.Event{Type: api.EventNotice, Text: "This Chat stays on its thread: " + api.AsError(err).Message})
	}
}
