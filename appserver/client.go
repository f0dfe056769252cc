package appserver

import (
	"context"
	"fmt"
	"sync"
)

// Client keeps one current connection, which it starts on first use and again
// after a crash or a retirement. It is safe for concurrent use.
type Client struct {
	options Options
	life    context.Context
	stop    context.CancelFunc
	keepers sync.WaitGroup

	mu      sync.Mutex
	current *generation
}

// generation is one attempt to connect, shared by all who wait for it.
type generation struct {
	ready chan struct{}
	conn  *Conn
	err   error
}

// NewClient returns a Client that has started nothing yet.
func NewClient(o Options) *Client {
	life, stop := context.WithCancel(context.Background())
	return &Client{options: o, life: life, stop: stop}
}

// Acquire leases the current connection. ctx bounds only this caller's wait:
// a start that it began goes on, and serves the next caller.
func (c *Client) Acquire(ctx context.Context) (*Lease, error) {
	var spent *generation
	for {
		g, fresh := c.generationAfter(spent)
		if g == nil {
			return nil, notSent(ErrClosed)
		}
		select {
		case <-g.ready:
		case <-ctx.Done():
			return nil, notSent(fmt.Errorf("waiting for Codex to start: %w", ctx.Err()))
		}
		if g.err != nil {
			return nil, g.err
		}
		if lease, ok := g.conn.Retain(); ok {
			return lease, nil
		}
		if fresh && !g.conn.Retired() {
			// Another try would spin on a Codex that dies after each handshake.
			return nil, notSent(g.conn.Err())
		}
		spent = g
	}
}

// Retire retires the current connection, if there is one.
func (c *Client) Retire() {
	c.mu.Lock()
	var conn *Conn
	if c.current != nil {
		conn = c.current.conn
	}
	c.mu.Unlock()
	if conn != nil {
		conn.retire()
	}
}

// Close closes every connection, leased or not, in bounded time.
func (c *Client) Close() error {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	c.keepers.Wait()
	return nil
}

// generationAfter returns the current generation, or a fresh one in place of
// spent. It returns nil once the Client is closed.
func (c *Client) generationAfter(spent *generation) (g *generation, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return nil, false
	}
	if c.current != nil && c.current != spent {
		return c.current, false
	}
	g = &generation{ready: make(chan struct{})}
	c.current = g
	c.keepers.Go(func() { c.keep(g) })
	return g, true
}

// keep connects, and returns when that connection is gone.
func (c *Client) keep(g *generation) {
	conn, err := Dial(c.life, c.options)
	if err != nil && c.life.Err() != nil {
		err = notSent(ErrClosed)
	}
	c.mu.Lock()
	g.conn, g.err = conn, err
	if err != nil {
		c.current = nil
	}
	c.mu.Unlock()
	if err != nil {
		close(g.ready)
		return
	}
	conn.release()
	close(g.ready)
	select {
	case <-conn.Done():
	case <-c.life.Done():
	}
	_ = conn.Close()
}
