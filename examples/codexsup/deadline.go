package main

import (
	"context"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

const (
	listTimeout = 75 * time.Second
	callTimeout = 30 * time.Second
)

// deadline bounds one call at a time. It does not run while a turn streams, a
// watch waits or a person types.
type deadline struct {
	limit time.Duration
	// firm means that the user chose the limit.
	firm   bool
	expire context.CancelCauseFunc

	mu    sync.Mutex
	timer *time.Timer
}

func newDeadline(expire context.CancelCauseFunc) *deadline {
	return &deadline{limit: callTimeout, expire: expire}
}

// allow replaces the default limit, before the first start.
func (d *deadline) allow(limit time.Duration) {
	if !d.firm {
		d.limit = limit
	}
}

// start gives the next call the whole limit.
func (d *deadline) start() {
	d.stop()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer = time.AfterFunc(d.limit, func() {
		d.expire(codexsup.ErrUnavailable.Errorf("no answer came within %d ms; try again with a longer --timeout", d.limit.Milliseconds()))
	})
}

// startIfChosen is for a call that waits for the user's MCP servers, which may rightly take minutes.
func (d *deadline) startIfChosen() {
	if d.stop(); d.firm {
		d.start()
	}
}

func (d *deadline) stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer != nil {
		d.timer.Stop()
		d.timer = nil
	}
}

// progress starts a default limit again. Codex begins its first index anew if
// it is cut off, so a home that needs longer could never be listed.
func (d *deadline) progress() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer != nil && !d.firm {
		d.timer.Reset(d.limit)
	}
}
