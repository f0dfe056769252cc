package appserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// overloadRetries makes for about five seconds of waiting.
const overloadRetries = 10

// loadMethods wait for the user's required MCP servers, which may take minutes
// to start. While the server shows life, they get loadTimeouts timeouts.
var loadMethods = []string{"thread/start", "thread/fork", "thread/resume"}

const loadTimeouts = 10

// decoder reads a result.
type decoder func(*jsonx.Scanner) error

// call is one request, however many attempts it takes.
type call struct {
	method      string
	params      any
	fence       Fence
	decode      decoder
	dropPreview bool
	busy        func() bool // reports that a late reply is still worth waiting for
}

// pending is an attempt that Codex has not answered. It keeps its slot when
// its caller gives up, since Codex is still working on it.
type pending struct {
	reply       chan reply
	timer       *time.Timer
	dropPreview bool
}

type reply struct {
	result []byte // starts with the result; the rest of the frame may follow
	err    error
}

// Call makes a request that changes nothing. params and result may be nil.
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	return c.do(ctx, call{method: method, params: params, decode: into(result)})
}

// Write makes a request that changes something; pass its error to [OutcomeOf].
// It repeats only an attempt that Codex turned away as overloaded. An
// Uncertain outcome retires the connection.
func (c *Conn) Write(ctx context.Context, fence Fence, method string, params, result any) error {
	return c.write(ctx, fence, method, params, into(result))
}

func (c *Conn) write(ctx context.Context, fence Fence, method string, params any, decode decoder) error {
	request := call{method: method, params: params, fence: fence, decode: decode}
	if c.options.SilenceLimit > 0 && slices.Contains(loadMethods, method) {
		began := time.Now()
		request.busy = func() bool { return time.Since(began) < loadTimeouts*c.options.RequestTimeout }
	}
	err := c.do(ctx, request)
	if OutcomeOf(err) == Uncertain {
		c.retire()
	}
	return err
}

func into(result any) decoder {
	return func(s *jsonx.Scanner) error {
		if result == nil {
			result = new(jsonx.Raw)
		}
		return jsonx.Unmarshal(s.Raw(), result)
	}
}

func (c *Conn) do(ctx context.Context, request call) error {
	result, err := c.attempt(ctx, request)
	for retry := 0; retry < overloadRetries && OutcomeOf(err) == Refused && errors.Is(err, ErrOverloaded); retry++ {
		if err = backOff(ctx, retry); err != nil {
			err = notSent(err)
			break
		}
		result, err = c.attempt(ctx, request)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", request.method, err)
	}
	s := jsonx.Scan(result)
	if err := errors.Join(request.decode(s), s.Err()); err != nil {
		return fmt.Errorf("%s: cannot read Codex's reply: %w", request.method, err)
	}
	return nil
}

func (c *Conn) attempt(ctx context.Context, request call) ([]byte, error) {
	if err := c.take(ctx, c.slots); err != nil {
		return nil, notSent(err)
	}
	id, replies := c.expect(request)
	if request.params == nil {
		request.params = struct{}{}
	}
	line, err := jsonx.Marshal(struct {
		ID     int64  `json:"id"`
		Method string `json:"method"`
		Params any    `json:"params"`
	}{id, request.method, request.params})
	if err != nil {
		err = notSent(err)
	} else {
		err = c.post(ctx, append(line, '\n'), request.fence)
	}
	if OutcomeOf(err) == NotSent {
		c.settle(id, reply{})
		return nil, err
	}
	// Any other failure to write has ended ctx or the connection.
	select {
	case r := <-replies:
		return r.result, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// expect registers an attempt, which then owns the slot that the caller took.
func (c *Conn) expect(request call) (int64, <-chan reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	id, timeout := c.lastID, c.options.RequestTimeout
	p := &pending{reply: make(chan reply, 1), dropPreview: request.dropPreview}
	c.pending[id] = p
	c.armLocked()
	p.timer = time.AfterFunc(timeout, func() {
		busy := request.busy != nil && request.busy()
		c.mu.Lock()
		defer c.mu.Unlock()
		if busy && c.pending[id] != nil {
			p.timer.Reset(timeout)
			return
		}
		c.settleLocked(id, reply{err: fmt.Errorf("no reply from Codex within %s: %w", timeout, context.DeadlineExceeded)})
	})
	return id, p.reply
}

func (c *Conn) settle(id int64, r reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settleLocked(id, r)
}

func (c *Conn) settleLocked(id int64, r reply) {
	if p := c.pending[id]; p != nil {
		delete(c.pending, id)
		p.timer.Stop()
		p.reply <- r
		<-c.slots
	}
}
