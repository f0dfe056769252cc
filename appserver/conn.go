package appserver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"
)

// Conn is one physical connection to an App Server. It is safe for concurrent use.
type Conn struct {
	options Options
	stream  io.ReadWriteCloser
	info    Info
	router  router
	dog     watchdog

	writeLock chan struct{}
	slots     chan struct{} // one for each unanswered request
	done      chan struct{}
	workers   sync.WaitGroup
	gone      chan struct{} // closed once the stream and every worker have ended

	mu      sync.Mutex
	err     error
	lastID  int64
	pending map[int64]*pending
	leases  int
	retired bool
}

func newConn(stream io.ReadWriteCloser, o Options) *Conn {
	c := &Conn{
		options:   o,
		stream:    stream,
		writeLock: make(chan struct{}, 1),
		slots:     make(chan struct{}, o.MaxInFlight),
		done:      make(chan struct{}),
		gone:      make(chan struct{}),
		pending:   map[int64]*pending{},
		leases:    1, // the dialer's own
	}
	c.router.init(c)
	c.workers.Go(c.receive)
	return c
}

// Info describes the server.
func (c *Conn) Info() Info { return c.info }

// Done is closed when the connection ends.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Err is nil until the connection ends. Then it says why, and matches [ErrClosed].
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Close ends the connection in bounded time. A child of ours is stopped, which
// interrupts its turns; a server reached by socket runs on.
func (c *Conn) Close() error {
	c.end(nil)
	<-c.gone
	return nil
}

// end fails every call at once and tears the connection down in the background.
func (c *Conn) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return
	}
	c.err = ErrClosed
	if c.dog.timer != nil {
		c.dog.timer.Stop()
	}
	if cause = cmp.Or(c.dog.verdict, cause); cause != nil {
		c.err = fmt.Errorf("%w: %w", ErrClosed, cause)
	}
	close(c.done)
	for id := range c.pending {
		c.settleLocked(id, reply{err: c.err})
	}
	go func() {
		_ = c.stream.Close()
		c.workers.Wait()
		close(c.gone)
	}()
}

// spawn runs work, which Close waits for, unless the connection has ended.
func (c *Conn) spawn(work func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.workers.Go(work)
	}
	return c.err
}

// take waits for room in a semaphore.
func (c *Conn) take(ctx context.Context, semaphore chan<- struct{}) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case semaphore <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-c.done:
		return c.Err()
	}
}

// post writes one line if the fence allows it. The write itself runs apart
// from ctx, because half a line would spoil the stream for every other caller.
func (c *Conn) post(ctx context.Context, line []byte, fence Fence) error {
	if err := c.take(ctx, c.writeLock); err != nil {
		return notSent(err)
	}
	written := make(chan error, 1)
	err := ctx.Err()
	if err == nil && fence != nil {
		err = fence()
	}
	if err == nil {
		err = c.spawn(func() {
			written <- c.writeLine(line)
			<-c.writeLock
		})
	}
	if err != nil {
		<-c.writeLock
		return notSent(err)
	}
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Conn) writeLine(line []byte) error {
	stuck := time.AfterFunc(c.options.RequestTimeout, func() {
		c.end(fmt.Errorf("the App Server read nothing for %s", c.options.RequestTimeout))
	})
	n, err := c.stream.Write(line)
	stuck.Stop()
	if err == nil {
		return nil
	}
	if own, ok := c.stream.(*child); ok && c.Err() == nil {
		err = own.explain(err)
	}
	c.end(err)
	if n == 0 {
		return notSent(c.Err())
	}
	return c.Err()
}
