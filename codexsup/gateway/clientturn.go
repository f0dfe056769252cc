package gateway

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/internal/syncx"
)

func startTurn[P any](ctx context.Context, c *Client, start *method[P, startedTurn], key string, params P) (codexsup.Turn, error) {
	started, err := start.ask(ctx, c, params)
	if err != nil {
		return nil, err
	}
	t := &remoteTurn{c: c, ref: turnRef{chatRef{key}, started.TurnID}, polling: make(chan struct{}, 1)}
	t.readFrom(started.streamRef)
	return t, nil
}

// remoteTurn keeps the events that it has read, so that each reader gets them
// from the start. Whichever reader needs more polls for all.
type remoteTurn struct {
	c   *Client
	ref turnRef
	// polling guards at, dropped and seen.
	polling chan struct{}
	at      cursor
	// dropped frees the stream of a turn that is let go unread, since a Turn has no Close.
	dropped runtime.Cleanup
	seen    relay.Seen

	mu     sync.Mutex
	events []codexsup.Event
	// grown is closed by the next events. It is nil while no reader waits.
	grown chan struct{}
}

func (t *remoteTurn) readFrom(stream streamRef) {
	c := t.c
	t.dropped.Stop()
	t.at = cursor{streamRef: stream}
	t.seen.Restart()
	t.dropped = runtime.AddCleanup(t, func(stream streamRef) { go c.closeStream(stream) }, stream)
}

func (t *remoteTurn) ID() string { return t.ref.TurnID }

func (t *remoteTurn) Events(ctx context.Context) iter.Seq2[codexsup.Event, error] {
	return func(yield func(codexsup.Event, error) bool) {
		for next := 0; ; {
			fresh, err := t.after(ctx, next)
			if err != nil {
				yield(codexsup.Event{}, err)
				return
			}
			for _, event := range fresh {
				if !yield(event, nil) || event.Type == codexsup.EventDone {
					return
				}
			}
			next += len(fresh)
		}
	}
}

// after waits for the events that follow the first n.
func (t *remoteTurn) after(ctx context.Context, n int) ([]codexsup.Event, error) {
	for {
		fresh, grown := t.known(n)
		if len(fresh) > 0 {
			return fresh, nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, codexsup.AsError(ctx.Err())
		case t.polling <- struct{}{}:
			var err error
			if fresh, _ = t.known(n); len(fresh) == 0 {
				err = t.fetch(ctx)
			}
			<-t.polling
			if err != nil {
				return nil, err
			}
		}
	}
}

func (t *remoteTurn) known(n int) ([]codexsup.Event, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.grown == nil {
		t.grown = make(chan struct{})
	}
	return slices.Clip(t.events[n:]), t.grown
}

// fetch attaches again if the stream is lost, as it is with its connection.
func (t *remoteTurn) fetch(ctx context.Context) error {
	events, ended, err := poll[codexsup.Event](ctx, t.c, &t.at)
	if len(events) == 0 && gatewayLost(ended, err) && ctx.Err() == nil {
		return t.reattach(ctx)
	}
	complete := t.add(events)
	switch {
	case complete:
		t.dropped.Stop()
		t.c.closeStream(t.at.streamRef)
		return nil
	case len(events) > 0:
		return nil // the next poll repeats the error
	case ended && err == nil:
		return errStreamLost
	}
	return err
}

// reattach gives the Gateway a few seconds to be reachable again. A later
// reader tries anew.
func (t *remoteTurn) reattach(ctx context.Context) error {
	const firstPause, longestPause = 50 * time.Millisecond, 2 * time.Second
	for pause := firstPause; ; pause *= 2 {
		started, err := attachMethod.ask(ctx, t.c, t.ref)
		switch {
		case err == nil:
			t.readFrom(started.streamRef)
			return nil
		case ctx.Err() != nil || t.c.life.Err() != nil:
			return err
		case pause > longestPause || !errors.Is(err, codexsup.ErrUnavailable):
			return codexsup.ErrUncertain.Errorf("the Gateway was lost in mid-turn, so it is not known how the turn ends; attach again once it is back").Because(err)
		}
		if err := syncx.Sleep(ctx, pause); err != nil {
			return codexsup.AsError(err)
		}
	}
}

// add reports whether the last event is among these.
func (t *remoteTurn) add(events []codexsup.Event) (complete bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, event := range events {
		// A steered or queued message's events can name more than one turn.
		turnID := event.TurnID
		event.TurnID = ""
		if event, fresh := t.seen.Fresh(event); fresh {
			event.TurnID = turnID
			t.events, complete = append(t.events, event), event.Type == codexsup.EventDone
		}
	}
	if t.grown != nil {
		close(t.grown)
		t.grown = nil
	}
	return complete
}
