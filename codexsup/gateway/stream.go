package gateway

import (
	"context"
	"crypto/rand"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	// maxUnread is how many bytes a stream reads ahead of its client.
	maxUnread = 256 << 10
	// A poll waits this long for an item, unless it says otherwise.
	defaultWait = 25 * time.Second
	maxWait     = time.Minute
)

// stream is a sequence that a client reads by position. An item is kept until
// a later position is asked for, so a poll whose reply was lost can be repeated.
type stream struct {
	id    string
	token string
	life  context.Context
	close context.CancelFunc
	room  chan struct{}
	// idle closes a stream that no connection owns.
	idle *time.Timer

	mu sync.Mutex
	// first is the position of items[0].
	first  int
	items  []jsonx.Raw
	unread int
	ended  bool
	err    *codexsup.Error
	// grown is closed and replaced when there is more to tell.
	grown  chan struct{}
	polled time.Time
}

type streamRef struct {
	StreamID string `json:"streamId"`
}

// streamMethod is a method whose result is a stream of T.
type streamMethod[P, T any] struct{ *method[P, streamRef] }

// streaming adds a method that reads a sequence.
func streaming[P, T any](name string, items func(context.Context, *call, P) iter.Seq2[T, error], needs ...codexsup.Scope) streamMethod[P, T] {
	return streamMethod[P, T]{reading(name, func(_ context.Context, c *call, params P) (streamRef, error) {
		return openStream(c, func(ctx context.Context) iter.Seq2[T, error] { return items(ctx, c, params) }), nil
	}, needs...)}
}

// openStream starts to read a sequence, until the stream is closed, its
// connection ends or its token is revoked. A refusal shows in the first poll.
func openStream[T any](c *call, items func(context.Context) iter.Seq2[T, error]) streamRef {
	g := c.server.Gateway
	s := &stream{id: rand.Text(), token: c.token.hash, room: make(chan struct{}, 1), grown: make(chan struct{}), polled: time.Now()}
	if c.socket != nil {
		s.life, s.close = context.WithCancel(c.socket.life)
	} else {
		s.life, s.close = syncx.Until(g.life, c.token.caller.Authority)
		s.idle = time.AfterFunc(g.timing.stream, s.close)
	}
	g.streams.add(s)
	context.AfterFunc(s.life, func() {
		s.close()
		g.streams.remove(s)
		if s.idle != nil {
			s.idle.Stop()
		}
	})
	g.spawn(func() {
		for item, err := range items(s.life) {
			var data jsonx.Raw
			if err == nil {
				data, err = jsonx.Marshal(&item)
			}
			if err != nil {
				s.end(codexsup.AsError(err))
				return
			}
			if !s.push(data) {
				return
			}
		}
		s.end(nil)
	})
	return streamRef{s.id}
}

// push waits while the client is far behind, which leaves it to the
// Supervisor to deal with a slow reader.
func (s *stream) push(item jsonx.Raw) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.unread > maxUnread && s.life.Err() == nil {
		s.mu.Unlock()
		select {
		case <-s.room:
		case <-s.life.Done():
		}
		s.mu.Lock()
	}
	s.items, s.unread = append(s.items, item), s.unread+len(item)
	s.wake()
	return s.life.Err() == nil
}

func (s *stream) end(err *codexsup.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended, s.err = true, err
	s.wake()
}

func (s *stream) wake() {
	close(s.grown)
	s.grown = make(chan struct{})
}

func (s *stream) lastPolled() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.polled
}

type streamPage struct {
	Items []jsonx.Raw `json:"items"`
	// Position is what to ask for next.
	Position int `json:"position"`
	// Done means that no item follows, and Error why if the stream failed.
	Done  bool            `json:"done"`
	Error *codexsup.Error `json:"error,omitzero"`
}

func (s *stream) read(ctx context.Context, position int, wait time.Duration) (streamPage, error) {
	patience := time.NewTimer(wait)
	defer patience.Stop()
	for {
		page, grown, err := s.from(position)
		if err != nil || len(page.Items) > 0 || page.Done {
			return page, err
		}
		select {
		case <-grown:
		case <-s.life.Done():
		case <-patience.C:
			return page, nil
		case <-ctx.Done():
			return page, ctx.Err()
		}
	}
}

// from drops what is before the position, and returns the rest.
func (s *stream) from(position int) (streamPage, <-chan struct{}, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.first + len(s.items)
	switch {
	case s.life.Err() != nil:
		return streamPage{}, nil, errNoStream()
	case position < s.first || position > last:
		return streamPage{}, nil, codexsup.ErrInvalidArgument.Errorf("the stream's position is from %d to %d now; send the one in its last reply", s.first, last)
	}
	for _, item := range s.items[:position-s.first] {
		s.unread -= len(item)
	}
	s.items, s.first, s.polled = slices.Delete(s.items, 0, position-s.first), position, time.Now()
	syncx.Wake(s.room)
	return streamPage{Items: slices.Clone(s.items), Position: last, Done: s.ended, Error: s.err}, s.grown, nil
}

type nextParams struct {
	streamRef
	Position int    `json:"position"`
	WaitMs   *int64 `json:"waitMs,omitzero"`
}

var nextMethod = reading("codexsup.stream.next", func(ctx context.Context, c *call, p nextParams) (streamPage, error) {
	s, err := c.server.streams.find(c.token, p.StreamID)
	if err != nil {
		return streamPage{}, err
	}
	wait := defaultWait
	if p.WaitMs != nil {
		wait = milliseconds(*p.WaitMs, maxWait)
	}
	if s.idle != nil {
		s.idle.Reset(wait + c.server.timing.stream)
	}
	return s.read(ctx, p.Position, wait)
}, codexsup.ScopeRead)

var closeMethod = reading("codexsup.stream.close", func(_ context.Context, c *call, p streamRef) (done, error) {
	if s, err := c.server.streams.find(c.token, p.StreamID); err == nil {
		s.close()
	}
	return finished(nil)
}, codexsup.ScopeRead)

func milliseconds(ms int64, most time.Duration) time.Duration {
	return time.Duration(min(max(ms, 0), most.Milliseconds())) * time.Millisecond
}
