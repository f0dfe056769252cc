package gateway

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// cursor is a client's place in a stream.
type cursor struct {
	streamRef
	position int
}

// errStreamLost is a stream that went with its connection, or made room for others.
var errStreamLost = codexsup.ErrUnavailable.Errorf("the Gateway no longer has the stream; ask again")

// poll waits for the next items. An error comes after them, and is the end
// only if ended is set; otherwise the poll can be repeated.
func poll[T any](ctx context.Context, c *Client, at *cursor) (items []T, ended bool, err error) {
	page, err := nextMethod.ask(ctx, c, nextParams{streamRef: at.streamRef, Position: at.position})
	if errors.Is(err, codexsup.ErrNotFound) {
		return nil, false, errStreamLost
	} else if err != nil {
		return nil, false, err
	}
	items = make([]T, len(page.Items))
	for i, item := range page.Items {
		if err := jsonx.Unmarshal(item, &items[i]); err != nil {
			return nil, true, errUnreadable(err)
		}
	}
	at.position = page.Position
	if page.Error != nil {
		return items, true, page.Error
	}
	return items, page.Done, nil
}

// closeStream does not wait, and does not reconnect: a stream ends with its
// connection anyway.
func (c *Client) closeStream(ref streamRef) {
	select {
	case conn := <-c.conn:
		c.conn <- conn
		_ = conn.Notify(c.life, closeMethod.name, ref)
	case <-c.life.Done():
	}
}

// follow reads the stream at c's Gateway, and fails if the connection ends.
func (m streamMethod[P, T]) follow(ctx context.Context, c *Client, params P) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if _, err := m.read(ctx, c, params, func() {}, yield); err != nil && ctx.Err() == nil {
			yield(*new(T), err)
		}
	}
}

// keep is follow that, once it has begun, outlasts a lost connection and a
// restart of the Gateway. It calls reopened before the items of each new stream.
func (m streamMethod[P, T]) keep(ctx context.Context, c *Client, params P, reopened func()) iter.Seq2[T, error] {
	return m.resume(ctx, c, func() P { return params }, reopened)
}

// resume is keep for a stream whose params say where to go on.
func (m streamMethod[P, T]) resume(ctx context.Context, c *Client, params func() P, reopened func()) iter.Seq2[T, error] {
	const firstPause, longestPause = 100 * time.Millisecond, 5 * time.Second
	return func(yield func(T, error) bool) {
		begun, pause := false, firstPause
		opened := func() {
			if begun {
				c.showLink(true)
				reopened()
			}
			begun, pause = true, firstPause
		}
		for {
			lost, err := m.read(ctx, c, params(), opened, yield)
			if err == nil || ctx.Err() != nil {
				return
			}
			if !lost || !begun || c.life.Err() != nil {
				yield(*new(T), err)
				return
			}
			c.showLink(false)
			if syncx.Sleep(ctx, pause) != nil {
				return
			}
			pause = min(2*pause, longestPause)
		}
	}
}

func (c *Client) showLink(connected bool) {
	if c.waiting.Swap(!connected) == connected && c.opts.OnLink != nil {
		c.opts.OnLink(connected)
	}
}

// read gives the items of one stream. lost means that its error came from the
// Gateway's absence, and is not the stream's own.
func (m streamMethod[P, T]) read(ctx context.Context, c *Client, params P, opened func(), yield func(T, error) bool) (lost bool, err error) {
	ref, err := m.ask(ctx, c, params)
	if err != nil {
		return errors.Is(err, codexsup.ErrUnavailable), err
	}
	defer c.closeStream(ref)
	opened()
	for at := (&cursor{streamRef: ref}); ; {
		items, ended, err := poll[T](ctx, c, at)
		for _, item := range items {
			if !yield(item, nil) {
				return false, nil
			}
		}
		if err != nil || ended {
			return gatewayLost(ended, err), err
		}
	}
}

// gatewayLost takes what poll returned. A Gateway that is stopping closes its
// Supervisor before its connections.
func gatewayLost(ended bool, err error) bool {
	return errors.Is(err, codexsup.ErrUnavailable) && (!ended || codexsup.AsError(err).Message == life.Closed().Message)
}
