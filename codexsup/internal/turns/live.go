package turns

import (
	"context"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// Live is a turn's state in this process: its events, the requests that wait for
// an answer, and what others want of the operation that runs it.
type Live struct {
	// Chat is empty for a turn on a bare Thread.
	Chat, Thread, ID string
	Verb             model.Verb
	Interactive      bool
	// Scope is what it takes to answer the turn's requests.
	Scope   api.Scope
	Handler func(context.Context, api.Request) (api.Answer, error)

	// Ctx ends with the turn, and Helpers are the tools and handlers it started.
	Ctx     context.Context
	Cancel  context.CancelFunc
	Helpers sync.WaitGroup
	Started chan struct{}
	// Changed gets a value when [Live.Progress] has more to show.
	Changed chan struct{}

	mu       sync.Mutex
	log      eventLog
	draft    draft
	requests []*openRequest
	wishes   wishes
	// attach is the fork that the Chat is to run on once the turn has ended.
	attach *Attachment
}

// New returns a turn that has not started.
func New(life context.Context, chat, id string) *Live {
	t := &Live{Chat: chat, ID: id, Scope: api.ScopeWrite, Started: make(chan struct{}), Changed: make(chan struct{}, 1)}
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

// Start tells the turn's readers that it runs.
func (t *Live) Start() {
	t.Emit(api.Event{Type: api.EventStarted})
	close(t.Started)
}

// HasStarted reports whether Start has been called.
func (t *Live) HasStarted() bool {
	select {
	case <-t.Started:
		return true
	default:
		return false
	}
}

// Emit passes an event to the turn's readers, and keeps what the log will need of it.
func (t *Live) Emit(event api.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emitLocked(event)
}

// Notice tells the turn's readers something in words.
func (t *Live) Notice(text string) { t.Emit(api.Event{Type: api.EventNotice, Text: text}) }

func (t *Live) emitLocked(event api.Event) {
	event.TurnID = t.ID
	if t.log.add(event) {
		t.draft.hear(event)
		syncx.Wake(t.Changed)
	}
}

// Finish withdraws the turn's requests and gives its last event.
func (t *Live) Finish(done api.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.requests) > 0 {
		t.closeLocked(t.requests[0].ID)
	}
	t.emitLocked(done)
	t.Cancel()
}

// Attachment is a fork that a turn's tool has made for the Chat to run on.
type Attachment struct {
	Route model.Route
	// Maker is the owner of the operation that made Thread.
	Thread, Maker string
	// Gate is checked once more before the Chat is bound.
	Gate func() error
}

// Reserve notes the one change of thread that a turn's tools may ask for.
func (t *Live) Reserve(fork Attachment) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attach != nil {
		return api.ErrChatBusy.Errorf("a turn can attach one fork, while it runs")
	}
	t.attach = &fork
	return nil
}

// Reserved returns that change, if there is one, and lets no more be asked for.
func (t *Live) Reserved() (Attachment, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attach == nil {
		t.attach = &Attachment{}
	}
	return *t.attach, t.attach.Thread != ""
}
