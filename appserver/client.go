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
	drained bool
}

// generation is one attempt to connect, shared by all who wait for it.
type generation struct {
	ready chan struct{}
	conn  *Conn
	err   error
	// A generation that is retired as it starts still serves those who wait for it.
	waiting int
	retired bool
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
		lease, err := g.await(ctx)
		c.change(g, func() { g.waiting-- })
		if lease != nil || err != nil {
			return lease, err
		}
		if fresh && !g.conn.Retired() {
			// Another try would spin on a Codex that dies after each handshake.
			return nil, notSent(g.conn.Err())
		}
		spent = g
	}
}

// await gives neither a lease nor an error if the connection takes no more work.
func (g *generation) await(ctx context.Context) (*Lease, error) {
	select {
	case <-g.ready:
	case <-ctx.Done():
		return nil, notSent(fmt.Errorf("waiting for Codex to start: %w", ctx.Err()))
	}
	if g.err != nil {
		return nil, g.err
	}
	lease, _ := g.conn.Retain()
	return lease, nil
}

// Running leases the current connection if it is up, and never starts one.
func (c *Client) Running() (*Lease, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil || c.current.conn == nil {
		return nil, false
	}
	return c.current.conn.Retain()
}

// Retire retires the current connection, even one that is still starting.
func (c *Client) Retire() {
	c.mu.Lock()
	g := c.current
	c.current = nil
	c.mu.Unlock()
	if g != nil {
		c.change(g, func() { g.retired = true })
	}
}

// Drain is Retire for good: a later connection, too, lasts only for those who
// asked for it.
func (c *Client) Drain() {
	c.mu.Lock()
	c.drained = true
	c.mu.Unlock()
	c.Retire()
}

// change changes a generation, and retires its connection once that is due.
func (c *Client) change(g *generation, change func()) {
	c.mu.Lock()
	change()
	conn, due := g.conn, g.retired && g.waiting == 0
	c.mu.Unlock()
	if conn != nil && due {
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
// spent, and counts the caller as waiting. It returns nil once the Client is closed.
func (c *Client) generationAfter(spent *generation) (g *generation, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return nil, false
	}
	if c.current != nil && c.current != spent {
		c.current.waiting++
		return c.current, false
	}
	g = &generation{ready: make(chan struct{}), waiting: 1, retired: c.drained}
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
	c.change(g, func() {
		g.conn, g.err = conn, err
		if err != nil && c.current == g {
			c.current = nil
		}
	})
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
