package appserver

import "sync/atomic"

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
