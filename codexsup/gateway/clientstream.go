package gateway

import (
	"context"
	"errors"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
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

// follow reads the stream at c's Gateway.
func (m streamMethod[P, T]) follow(ctx context.Context, c *Client, params P) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ref, err := m.ask(ctx, c, params)
		if err == nil {
			defer c.closeStream(ref)
		}
		for at, ended := (&cursor{streamRef: ref}), false; err == nil && !ended; {
			var items []T
			items, ended, err = poll[T](ctx, c, at)
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
		}
		if err != nil && ctx.Err() == nil {
			yield(*new(T), err)
		}
	}
}
