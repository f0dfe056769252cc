package codexsup

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// liveTurn is a turn's state in this process: a log of events that readers
// follow at their own pace, and the requests that wait for an answer.
type liveTurn struct {
	chat, id    string
	verb        model.Verb
	interactive bool
	// scope is what it takes to answer the turn's requests.
	scope   Scope
	handler func(context.Context, Request) (Answer, error)

	// ctx ends with the turn, and helpers are the tools and handlers it started.
	ctx     context.Context
	cancel  context.CancelFunc
	helpers sync.WaitGroup
	started chan struct{}

	mu     sync.Mutex
	events []Event
	// grown is closed by the next event. It is nil while no reader waits.
	grown    chan struct{}
	requests []*openRequest
	controls *turnControl
	stopping bool
}

// turnControl acts on a turn that is running, wherever it runs.
type turnControl struct {
	interrupt func() error
	// steer is nil where a turn cannot be steered.
	steer func(fence appserver.Fence, text string) error
}

func newLiveTurn(life context.Context, chat, id string) *liveTurn {
	t := &liveTurn{chat: chat, id: id, scope: ScopeWrite, started: make(chan struct{})}
	t.ctx, t.cancel = context.WithCancel(life)
	return t
}

// finishedTurn is a turn of which only the end is known.
func finishedTurn(chat, id string, done Event) *liveTurn {
	t := newLiveTurn(context.Background(), chat, id)
	t.start()
	t.finish(done)
	return t
}

func (t *liveTurn) start() {
	t.emit(Event{Type: EventStarted})
	close(t.started)
}

func (t *liveTurn) hasStarted() bool {
	select {
	case <-t.started:
		return true
	default:
		return false
	}
}

func (t *liveTurn) emit(event Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emitLocked(event)
}

func (t *liveTurn) emitLocked(event Event) {
	if t.doneLocked() {
		return
	}
	event.TurnID = t.id
	t.events = append(t.events, event)
	if t.grown != nil {
		close(t.grown)
		t.grown = nil
	}
}

func (t *liveTurn) doneLocked() bool {
	return len(t.events) > 0 && t.events[len(t.events)-1].Type == EventDone
}

func (t *liveTurn) finish(done Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.requests) > 0 {
		t.closeLocked(t.requests[0].ID, "")
	}
	t.emitLocked(done)
	t.controls = nil
	t.cancel()
}

// last returns the newest event.
func (t *liveTurn) last() Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.events[len(t.events)-1]
}

func (t *liveTurn) follow(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for next := 0; ; {
			t.mu.Lock()
			fresh := slices.Clip(t.events[next:])
			if len(fresh) == 0 && t.grown == nil {
				t.grown = make(chan struct{})
			}
			grown := t.grown
			t.mu.Unlock()
			for _, event := range fresh {
				if !yield(event, nil) || event.Type == EventDone {
					return
				}
			}
			if next += len(fresh); len(fresh) > 0 {
				continue
			}
			select {
			case <-grown:
			case <-ctx.Done():
				yield(Event{}, AsError(ctx.Err()))
				return
			}
		}
	}
}

// control makes the turn interruptible, and acts on a wish that came earlier.
func (t *liveTurn) control(controls turnControl) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.controls = &controls
	if t.stopping {
		t.helpers.Go(t.stop)
	}
}

func (t *liveTurn) interrupt() error {
	t.mu.Lock()
	t.stopping = true
	controls := t.controls
	t.mu.Unlock()
	if controls == nil {
		return nil
	}
	return controls.interrupt()
}

// stop is interrupt for those who have nobody to tell of a failure but the
// turn's readers.
func (t *liveTurn) stop() {
	if err := t.interrupt(); err != nil {
		t.emit(Event{Type: EventNotice, Text: "The turn could not be interrupted: " + AsError(err).Message})
	}
}

func (t *liveTurn) steer(fence appserver.Fence, text string) error {
	t.mu.Lock()
	controls := t.controls
	t.mu.Unlock()
	if controls == nil || controls.steer == nil {
		return ErrIneligible.Errorf("the Chat has no turn that can be steered now")
	}
	return controls.steer(fence, text)
}
