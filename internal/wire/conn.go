package wire

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// TickInterval is how often a Gateway shows that it is alive, unless its
// [Policy] says otherwise.
const TickInterval = 30 * time.Second

// writeTimeout ends a connection whose peer has stopped reading.
const writeTimeout = time.Minute

var (
	// ErrNotSent means that a request never left, and may be sent again.
	ErrNotSent = errors.New("the request was not sent")
	// ErrClosed is the end of a connection that was closed from this side.
	ErrClosed = errors.New("the connection to the Gateway is closed")
)

// Conn is a client's connection. It is safe for concurrent use, and does not
// reconnect.
type Conn struct {
	// Hello is what the Gateway said when it let the client in.
	Hello Hello

	socket  *websocket.Conn
	life    context.Context
	end     context.CancelCauseFunc
	stopped chan struct{}
	writing chan struct{}

	mu      sync.Mutex
	lastID  uint64
	waiting map[string]chan Frame
}

func newConn(socket *websocket.Conn, hello Hello, onEvent func(*Conn, string, jsonx.Raw)) *Conn {
	c := &Conn{Hello: hello, socket: socket, stopped: make(chan struct{}), writing: make(chan struct{}, 1), waiting: map[string]chan Frame{}}
	c.life, c.end = context.WithCancelCause(context.Background())
	go c.receive(onEvent)
	return c
}

// Has reports whether the Gateway lists a method.
func (c *Conn) Has(method string) bool { return slices.Contains(c.Hello.Features.Methods, method) }

// Done is closed when the connection has ended and OnEvent has had its last call.
func (c *Conn) Done() <-chan struct{} { return c.stopped }

// Err says why the connection ended, and is nil until it has.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Close ends the connection at once. OnEvent must not call it.
func (c *Conn) Close() error {
	c.end(ErrClosed)
	<-c.stopped
	return nil
}

func (c *Conn) receive(onEvent func(*Conn, string, jsonx.Raw)) {
	defer close(c.stopped)
	defer func() { _ = c.socket.CloseNow() }()
	patience := 2 * TickInterval
	if ms := c.Hello.Policy.TickIntervalMs; ms > 0 {
		patience = 2 * time.Duration(min(ms, time.Hour.Milliseconds())) * time.Millisecond
	}
	watchdog := time.AfterFunc(patience, func() { c.end(fmt.Errorf("the Gateway was silent for %v", patience)) })
	defer watchdog.Stop()
	context.AfterFunc(c.life, func() { _ = c.socket.CloseNow() })
	for {
		f, err := Read(context.Background(), c.socket)
		if err != nil {
			c.end(lost(err))
			return
		}
		watchdog.Reset(patience)
		switch {
		case f.Type == TypeReply:
			if reply := c.forget(f.ID); reply != nil {
				reply <- f
			}
		case f.Type == TypeEvent && f.Name != EventTick && onEvent != nil:
			onEvent(c, f.Name, f.Body)
		}
	}
}

// Call makes a request and decodes its payload into result, unless that is nil.
// The error is an [*Error] if the Gateway refused, and wraps [ErrNotSent] if
// the request never left. After any other, the request may have been served.
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	reply := make(chan Frame, 1)
	id := c.register(reply)
	if err := c.send(ctx, id, method, params); err != nil {
		c.forget(id)
		return err
	}
	select {
	case f := <-reply:
		return f.decode(result)
	case <-c.stopped:
	case <-ctx.Done():
	}
	if c.forget(id) == nil {
		return (<-reply).decode(result)
	}
	if err := c.Err(); err != nil {
		return err
	}
	if c.Has(MethodCancel) {
		// If this fails the connection has ended, which cancels the request too.
		go c.Notify(c.life, MethodCancel, Cancel{id}) //nolint:errcheck // see above
	}
	return ctx.Err()
}

// Notify makes a request and does not wait for its reply. Requests leave in
// the order in which they were made.
func (c *Conn) Notify(ctx context.Context, method string, params any) error {
	return c.send(ctx, c.register(nil), method, params)
}

func (f Frame) decode(result any) error {
	switch {
	case f.Error != nil:
		return f.Error
	case result == nil:
		return nil
	}
	if err := jsonx.Unmarshal(f.Body, result); err != nil {
		return fmt.Errorf("the Gateway's reply cannot be read: %w", err)
	}
	return nil
}

func (c *Conn) register(reply chan Frame) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	id := strconv.FormatUint(c.lastID, 10)
	if reply != nil {
		c.waiting[id] = reply
	}
	return id
}

func (c *Conn) forget(id string) chan Frame {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := c.waiting[id]
	delete(c.waiting, id)
	return reply
}

func (c *Conn) send(ctx context.Context, id, method string, params any) error {
	data, err := Request(id, method, params)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	select {
	case c.writing <- struct{}{}:
		defer func() { <-c.writing }()
	case <-ctx.Done():
	case <-c.life.Done():
	}
	if err := errors.Join(ctx.Err(), c.Err()); err != nil {
		return fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	// Not the caller's context: a write that is given up ends the connection.
	deadline, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	if err := c.socket.Write(deadline, websocket.MessageText, data); err != nil {
		c.end(lost(err))
		return c.Err()
	}
	return nil
}
