package appserver

import (
	"context"
	"fmt"
	"sync"

	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	// backlogLimit bounds a subscription's unread events, in bytes on the wire.
	backlogLimit = 512 << 20
	blockEvents  = 32
)

// Subscription is a queue of events in wire order. A slow reader holds up nobody else.
type Subscription struct {
	conn     *Conn
	threadID string
	wake     chan struct{}
	ended    chan struct{}

	mu           sync.Mutex
	first, last  *block
	spare        *block
	count, bytes int
	err          error
}

type queued struct {
	event Event
	size  int
}

// block is a stretch of the queue, which thus grows without copying and shrinks as it is read.
type block struct {
	events        [blockEvents]queued
	read, written int
	next          *block
}

// Subscribe queues the events and requests of a thread and of the threads it
// spawns, each under its own ThreadID; "" means every event. It makes no call:
// Codex sends a thread's events once this connection starts, forks or resumes it.
//
// A thread's subscription also gets the account's rate limits and the warnings
// that name no thread, and begins with the warnings that came before it.
func (c *Conn) Subscribe(threadID string) *Subscription {
	s := &Subscription{conn: c, threadID: threadID, wake: make(chan struct{}, 1), ended: make(chan struct{})}
	s.first = new(block)
	s.last = s.first
	c.router.add(s)
	return s
}

// Next returns the next event. Once the queue is empty it returns the error
// that ended the connection or the subscription: [ErrClosed], or [ErrBacklog]
// if half a gibibyte of events went unread.
func (s *Subscription) Next(ctx context.Context) (event Event, err error) {
	for !s.pop(&event) {
		if err != nil {
			return Event{}, err
		}
		select {
		case <-s.wake:
		case <-s.ended:
			err = s.err
		case <-s.conn.done:
			err = s.conn.Err()
		case <-ctx.Done():
			return Event{}, ctx.Err()
		}
	}
	return event, nil
}

// Pending is the number of events that Next can return without waiting.
func (s *Subscription) Pending() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count
}

// Close stops queueing events. It answers no request.
func (s *Subscription) Close() {
	s.conn.router.remove(s)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end(fmt.Errorf("%w: the subscription was closed", ErrClosed))
}

func (s *Subscription) end(err error) {
	if s.err == nil {
		s.err = err
		close(s.ended)
	}
}

func (s *Subscription) push(e *Event, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bytes > backlogLimit {
		s.end(fmt.Errorf("%w: later ones were dropped; read the thread to catch up", ErrBacklog))
	}
	if s.err != nil {
		return
	}
	s.last.events[s.last.written] = queued{*e, size}
	if s.last.written++; s.last.written == blockEvents {
		if s.spare == nil {
			s.spare = new(block)
		}
		s.last.next, s.last, s.spare = s.spare, s.spare, nil
	}
	s.count++
	s.bytes += size
	syncx.Wake(s.wake)
}

func (s *Subscription) pop(e *Event) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.count == 0 {
		return false
	}
	b := s.first
	*e = b.events[b.read].event
	s.count--
	s.bytes -= b.events[b.read].size
	b.events[b.read] = queued{}
	if b.read++; b.read == blockEvents {
		s.first, s.spare = b.next, b
		b.read, b.written, b.next = 0, 0, nil
	}
	if s.count > 0 {
		syncx.Wake(s.wake) // for a second reader
	}
	return true
}
