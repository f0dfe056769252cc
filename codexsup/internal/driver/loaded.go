package driver

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/model"
)

// maxHeld bounds the warnings and requests that wait for a thread's next turn.
const maxHeld = 256

// loadedThread is a subscription that this process has. Its events are read by
// the operation that has its claim, and between operations by [Driver.rest].
type loadedThread struct {
	place  model.Place
	conn   *appserver.Conn
	events *appserver.Subscription
	// shared means that other clients may run turns on it, and answer requests.
	shared bool
	// locks is false for a thread that has no writer lock of ours to wait for.
	locks bool
	// inPlace means that it is the user's own, and not one that was made for a Chat.
	inPlace bool
	// selection, mode and path are what Codex said as it loaded the thread.
	selection model.Selection
	mode      appserver.Mode
	path      string

	// policy is the configuration under which the thread is warm, chat its Chat,
	// and sender who sent its last message. All are empty until a turn has started.
	policy, chat string
	sender       *Driver

	// turn is the native turn that runs, unless it may be another client's.
	turn string
	// impulse tells on a shared App Server which turns Codex begins by itself.
	impulse impulse
	// descendants are the threads that it spawned, to which Codex subscribes us
	// unasked, each with the turn that it runs.
	descendants map[string]string
	// held are events that came between turns and wait for the next. Stirred means
	// that they include the start of a turn, which Codex has begun by itself.
	held     []appserver.Event
	stirred  bool
	unloaded bool
	warned   turns.Warned

	// These belong to the table's lock. wake ends the rest, and used is when the
	// last turn ended.
	wake func()
	idle *time.Timer
	used time.Time
}

func (o *operation) subscribe(id string, durable bool) *loadedThread {
	shared := o.home.Shared()
	return &loadedThread{
		place: o.place(id), conn: o.Lease.Conn, events: o.Lease.Subscribe(id),
		shared: shared, locks: durable && !shared, descendants: map[string]string{},
	}
}

// next gives the held events first.
func (t *loadedThread) next(ctx context.Context) (appserver.Event, error) {
	if len(t.held) == 0 {
		return t.receive(ctx)
	}
	event := t.held[0]
	t.held = t.held[1:]
	if t.begins(event) {
		t.stirred = slices.ContainsFunc(t.held, t.begins)
	}
	return event, nil
}

func (t *loadedThread) begins(e appserver.Event) bool {
	return e.Method == appserver.EventTurnStarted && e.ThreadID == t.place.Thread && (!t.shared || t.impulse.began[e.TurnID])
}

// receive takes the next event from Codex, and keeps track of what is loaded and runs.
func (t *loadedThread) receive(ctx context.Context) (appserver.Event, error) {
	e, err := t.events.Next(ctx)
	if t.shared && e.ThreadID == t.place.Thread {
		t.impulse.hear(ctx, t.conn, e)
	}
	switch {
	case err != nil, e.ThreadID == "":
	case e.ThreadID != t.place.Thread:
		t.noteDescendant(e)
	case t.begins(e):
		t.turn = e.TurnID
	case e.Method == appserver.EventTurnCompleted && e.TurnID == t.turn:
		t.turn = ""
	case e.Method == appserver.EventThreadClosed, e.Status != nil && e.Status.Type == appserver.StatusNotLoaded:
		t.unloaded = true
	}
	return e, err
}

func (t *loadedThread) noteDescendant(e appserver.Event) {
	switch e.Method {
	case appserver.EventTurnStarted:
		t.descendants[e.ThreadID] = e.TurnID
	case appserver.EventTurnCompleted:
		t.descendants[e.ThreadID] = ""
	case appserver.EventThreadClosed:
		delete(t.descendants, e.ThreadID)
	}
}

// hold keeps an event that no turn is there to hear, if a later one needs it.
func (t *loadedThread) hold(e appserver.Event) {
	t.stirred = t.stirred || t.begins(e)
	switch {
	case t.stirred:
		t.held = append(t.held, e)
	case e.ResolvedID != "":
		t.held = slices.DeleteFunc(t.held, func(old appserver.Event) bool { return old.Request != nil && old.Request.ID == e.ResolvedID })
	case e.Request != nil && e.ThreadID != t.place.Thread, e.Warning() != "" && len(t.held) < maxHeld:
		t.held = append(t.held, e)
	}
}

// drain holds the events that have arrived, and reports whether Codex has
// unloaded the thread.
func (t *loadedThread) drain() (unloaded bool) {
	for t.events.Pending() > 0 {
		if e, err := t.receive(context.Background()); err == nil {
			t.hold(e)
		}
	}
	return t.unloaded
}

// lostRollout reports whether the file of a warm thread has been removed. Codex
// would go on writing to it, and all of that would be lost.
func (t *loadedThread) lostRollout() bool {
	return t.locks && t.policy != "" && t.path != "" && stampOf(t.path) == ""
}

// LoadedThreads has the threads that this process is subscribed to.
type LoadedThreads struct {
	mu      sync.Mutex
	threads map[model.Place]*loadedThread
}

func (l *LoadedThreads) get(p model.Place) *loadedThread {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.threads[p]
}

// take is get, once nothing else reads the thread's events.
func (l *LoadedThreads) take(p model.Place) *loadedThread {
	l.mu.Lock()
	thread := l.threads[p]
	var wake func()
	if thread != nil {
		wake, thread.wake = thread.wake, nil
	}
	l.mu.Unlock()
	if wake != nil {
		wake()
	}
	return thread
}

func (l *LoadedThreads) add(thread *loadedThread) {
	l.drop(thread.place)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.threads == nil {
		l.threads = map[model.Place]*loadedThread{}
	}
	l.threads[thread.place] = thread
}

func (l *LoadedThreads) drop(p model.Place) {
	l.take(p)
	l.mu.Lock()
	defer l.mu.Unlock()
	if thread := l.threads[p]; thread != nil {
		delete(l.threads, p)
		thread.close()
	}
}

// Clear forgets every thread, once all work has ended.
func (l *LoadedThreads) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, thread := range l.threads {
		thread.close()
	}
	l.threads = nil
}

func (t *loadedThread) close() {
	t.events.Close()
	t.stopIdling()
}

// Connections leases each connection that has one of a host's threads.
func (l *LoadedThreads) Connections(host string) (leases []*appserver.Lease) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for place, thread := range l.threads {
		if place.Host != host || slices.ContainsFunc(leases, func(had *appserver.Lease) bool { return had.Conn == thread.conn }) {
			continue
		}
		if lease, usable := thread.conn.Retain(); usable {
			leases = append(leases, lease)
		}
	}
	return leases
}
