package turns

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// Live is a turn's state in this process: a log of events that readers
// follow at their own pace, and the requests that wait for an answer.
type Live struct {
	chat, id    string
	Verb        model.Verb
	Interactive bool
	// Scope is what it takes to answer the turn's requests.
	Scope   api.Scope
	Handler func(context.Context, api.Request) (api.Answer, error)

	// Ctx ends with the turn, and helpers are the tools and handlers it started.
	Ctx       context.Context
	Cancel    context.CancelFunc
	Helpers   sync.WaitGroup
	Started   chan struct{}
	Rebinding rebinding

	mu     sync.Mutex
	events []api.Event
	// grown is closed by the next event. It is nil while no reader waits.
	grown    chan struct{}
	requests []*openRequest
	controls *Controls
	stopping bool
}

// Controls acts on a turn that is running, wherever it runs.
type Controls struct {
	Interrupt func() error
	// Steer is nil where a turn cannot be steered.
	Steer func(fence appserver.Fence, text string) error
}

func New(life context.Context, chat, id string) *Live {
	t := &Live{chat: chat, id: id, Scope: api.ScopeWrite, Started: make(chan struct{})}
	t.Ctx, t.Cancel = context.WithCancel(life)
	return t
}

// Finished is a turn of which only the end is known.
func Finished(chat, id string, done api.Event) *Live {
	t := New(context.Background(), chat, id)
	t.Start()
	t.Finish(done)
	return t
}

func (t *Live) Start() {
	t.Emit(api.Event{Type: api.EventStarted})
	close(t.Started)
}

func (t *Live) HasStarted() bool {
	select {
	case <-t.Started:
		return true
	default:
		return false
	}
}

func (t *Live) Emit(event api.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emitLocked(event)
}

func (t *Live) emitLocked(event api.Event) {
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

func (t *Live) doneLocked() bool {
	return len(t.events) > 0 && t.events[len(t.events)-1].Type == api.EventDone
}

func (t *Live) Finish(done api.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.requests) > 0 {
		t.closeLocked(t.requests[0].ID, "")
	}
	t.emitLocked(done)
	t.controls = nil
	t.Cancel()
}

// last returns the newest event.
func (t *Live) last() api.Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.events[len(t.events)-1]
}

func (t *Live) follow(ctx context.Context) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		for next := 0; ; {
			t.mu.Lock()
			fresh := slices.Clip(t.events[next:])
			if len(fresh) == 0 && t.grown == nil {
				t.grown = make(chan struct{})
			}
			grown := t.grown
			t.mu.Unlock()
			for _, event := range fresh {
				if !yield(event, nil) || event.Type == api.EventDone {
					return
				}
			}
			if next += len(fresh); len(fresh) > 0 {
				continue
			}
			select {
			case <-grown:
			case <-ctx.Done():
				yield(api.Event{}, api.AsError(ctx.Err()))
				return
			}
		}
	}
}

// Control makes the turn interruptible, and acts on a wish that came earlier.
func (t *Live) Control(controls Controls) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.controls = &controls
	if t.stopping {
		t.Helpers.Go(t.Stop)
	}
}

func (t *Live) Interrupt() error {
	t.mu.Lock()
	t.stopping = true
	controls := t.controls
	t.mu.Unlock()
	if controls == nil {
		return nil
	}
	return controls.Interrupt()
}

// Stop is interrupt for those who have nobody to tell of a failure but the
// turn's readers.
func (t *Live) Stop() {
	if err := t.Interrupt(); err != nil {
		t.Emit(api.Event{Type: api.EventNotice, Text: "The turn could not be interrupted: " + api.AsError(err).Message})
	}
}

func (t *Live) Steer(fence appserver.Fence, text string) error {
	t.mu.Lock()
	controls := t.controls
	t.mu.Unlock()
	if controls == nil || controls.Steer == nil {
		return api.ErrIneligible.Errorf("the Chat has no turn that can be steered now")
	}
	return controls.Steer(fence, text)
}
