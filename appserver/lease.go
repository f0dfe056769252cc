package appserver

import (
	"strings"
	"sync/atomic"
)

// Lease keeps a connection open while it is in use, even once it is retired.
type Lease struct {
	*Conn
	released atomic.Bool
}

// Release gives the lease up, and may be called again. Releasing the last
// lease of a retired connection closes it, and returns once it is closed.
func (l *Lease) Release() {
	if !l.released.Swap(true) {
		l.release()
	}
}

// Retire keeps this connection from being leased again. It closes once every lease is released.
func (l *Lease) Retire() { l.retire() }

// Retain returns another lease on this very connection, unless it is retired or closed.
func (c *Conn) Retain() (*Lease, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.retired || c.err != nil {
		return nil, false
	}
	c.leases++
	return &Lease{Conn: c}, true
}

// Retired reports whether the connection should take no new work. Calls on it
// still go through, so that its turns can finish.
func (c *Conn) Retired() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.retired
}

func (c *Conn) retire() { c.closeIfSpent(func() { c.retired = true }) }

// retireIfSignedOut follows a turn that the provider refused with a 401. Codex
// reads a key only as it starts, so only another would use a new login.
func (c *Conn) retireIfSignedOut(e *Event) {
	_, own := c.stream.(*child)
	if !own || e.Method != EventTurnCompleted || e.Turn == nil || e.Turn.Error == nil {
		return
	}
	if failure := e.Turn.Error; string(failure.Info) == `"unauthorized"` || strings.Contains(failure.Message, "status 401") {
		c.mu.Lock()
		c.retired = true
		c.mu.Unlock()
		go c.retire() // It may close the connection, which waits for our caller.
	}
}

func (c *Conn) release() { c.closeIfSpent(func() { c.leases-- }) }

func (c *Conn) closeIfSpent(change func()) {
	c.mu.Lock()
	change()
	spent := c.retired && c.leases == 0
	c.mu.Unlock()
	if spent {
		_ = c.Close()
	}
}
