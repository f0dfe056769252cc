package driver

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// loadedThread is a subscription that this process has. Only the operation
// that has the thread's claim uses it.
type loadedThread struct {
	id     string
	conn   *appserver.Conn
	events *appserver.Subscription
	// shared means that other clients may run turns on it, and answer requests.
	shared bool
	// locks is false for a thread that has no writer lock of ours to wait for.
	locks bool
	// policy is the configuration under which the thread is warm. It is empty
	// until a turn has been started.
	policy string
	// turn is our own native turn, while that runs.
	turn string
	// descendants are the threads that it spawned, to which Codex subscribes us
	// unasked, each with the turn that it runs.
	descendants map[string]string
	// unheard are the requests that descendants made between the Chat's turns.
	unheard []*appserver.Request
	idle    *time.Timer
}

func (o *operation) subscribe(id string, durable bool) *loadedThread {
	shared := o.home.Shared()
	return &loadedThread{
		id: id, conn: o.Lease.Conn, events: o.Lease.Subscribe(id),
		shared: shared, locks: durable && !shared, descendants: map[string]string{},
	}
}

type LoadedThreads struct {
	mu      sync.Mutex
	threads map[model.Place]*loadedThread
}

func (l *LoadedThreads) get(p model.Place) *loadedThread {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.threads[p]
}

func (l *LoadedThreads) add(p model.Place, thread *loadedThread) {
	l.drop(p)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.threads == nil {
		l.threads = map[model.Place]*loadedThread{}
	}
	l.threads[p] = thread
}

func (l *LoadedThreads) drop(p model.Place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if thread := l.threads[p]; thread != nil {
		delete(l.threads, p)
		thread.close()
	}
}

func (l *LoadedThreads) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, thread := range l.threads {
		thread.close()
	}
	l.threads = nil
}

// whenIdle calls release after d, in place of any earlier such call. Release
// may ask to be called again, unless the thread has been used meanwhile.
func (l *LoadedThreads) whenIdle(p model.Place, d time.Duration, release func(again func(time.Duration))) {
	l.mu.Lock()
	defer l.mu.Unlock()
	thread := l.threads[p]
	if thread == nil {
		return
	}
	var timer *time.Timer
	again := func(d time.Duration) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if thread.idle == timer {
			timer.Reset(d)
		}
	}
	thread.stopIdling()
	timer = time.AfterFunc(d, func() { release(again) })
	thread.idle = timer
}

// inUse cancels whenIdle.
func (l *LoadedThreads) inUse(p model.Place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if thread := l.threads[p]; thread != nil {
		thread.stopIdling()
	}
}

func (t *loadedThread) close() {
	t.events.Close()
	t.stopIdling()
}

func (t *loadedThread) stopIdling() {
	if t.idle != nil {
		t.idle.Stop()
		t.idle = nil
	}
}

// drain takes the events that have arrived, and reports whether Codex unloaded
// the thread among them.
func (t *loadedThread) drain(ctx context.Context) (unloaded bool) {
	for t.events.Pending() > 0 {
		event, err := t.events.Next(ctx)
		if err != nil {
			break
		}
		switch {
		case event.ThreadID != t.id:
			t.noteDescendant(event)
			t.unheard = slices.DeleteFunc(t.unheard, func(r *appserver.Request) bool { return r.ID == event.ResolvedID })
			if event.Request != nil {
				t.unheard = append(t.unheard, event.Request)
			}
		case event.Method == appserver.EventTurnStarted && !t.shared:
			t.turn = event.TurnID
		case event.Method == appserver.EventThreadClosed, event.Status != nil && event.Status.Type == appserver.StatusNotLoaded:
			unloaded = true
		}
	}
	return unloaded
}

func (t *loadedThread) noteDescendant(event appserver.Event) {
	switch event.Method {
	case appserver.EventTurnStarted:
		t.descendants[event.ThreadID] = event.TurnID
	case appserver.EventTurnCompleted:
		t.descendants[event.ThreadID] = ""
	case appserver.EventThreadClosed:
		delete(t.descendants, event.ThreadID)
	}
}

// freeDescendants comes before letting go of the thread. Each has a writer lock
// of its own, and one that ran on would have nobody to ask or to report to.
func (t *loadedThread) freeDescendants(ctx context.Context) {
	t.drain(ctx)
	for id, turn := range t.descendants {
		if t.shared {
			turn = ""
		}
		t.leave(ctx, id, turn)
	}
}

// letGo is for a thread that no operation will unsubscribe.
func (t *loadedThread) letGo(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, quietWait)
	defer cancel()
	t.freeDescendants(ctx)
	t.leave(ctx, t.id, t.turn)
}

// leave may fail: closing the connection does the same in the end.
func (t *loadedThread) leave(ctx context.Context, id, turn string) {
	if turn != "" {
		_ = t.conn.InterruptTurn(ctx, nil, id, turn)
	}
	_, _ = t.conn.Unsubscribe(ctx, nil, id)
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
