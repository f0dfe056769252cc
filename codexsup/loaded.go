package codexsup

import (
	"context"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// loadedThread is a subscription that this process has. Only the operation
// that has the thread's claim uses it.
type loadedThread struct {
	conn   *appserver.Conn
	events *appserver.Subscription
	// policy is the configuration under which the thread is warm. It is empty
	// until a turn has been started.
	policy string
	// turn is the native turn that was last seen to be running.
	turn string
	// locks is false for a thread that has no writer lock of ours to wait for.
	locks bool
	idle  *time.Timer
}

type loadedThreads struct {
	mu      sync.Mutex
	threads map[model.Place]*loadedThread
}

func (l *loadedThreads) get(p model.Place) *loadedThread {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.threads[p]
}

func (l *loadedThreads) add(p model.Place, thread *loadedThread) {
	l.drop(p)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.threads == nil {
		l.threads = map[model.Place]*loadedThread{}
	}
	l.threads[p] = thread
}

func (l *loadedThreads) drop(p model.Place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if thread := l.threads[p]; thread != nil {
		thread.close()
		delete(l.threads, p)
	}
}

func (l *loadedThreads) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, thread := range l.threads {
		thread.close()
	}
	l.threads = nil
}

// whenIdle calls release after d, in place of any earlier such call.
func (l *loadedThreads) whenIdle(p model.Place, d time.Duration, release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if thread := l.threads[p]; thread != nil {
		if thread.idle != nil {
			thread.idle.Stop()
		}
		thread.idle = time.AfterFunc(d, release)
	}
}

func (t *loadedThread) close() {
	t.events.Close()
	if t.idle != nil {
		t.idle.Stop()
	}
}

// drain takes the events that have arrived, and reports whether Codex unloaded
// the thread among them.
func (t *loadedThread) drain(ctx context.Context, id string) (unloaded bool) {
	for t.events.Pending() > 0 {
		event, err := t.events.Next(ctx)
		if err != nil {
			break
		}
		if event.ThreadID != id {
			continue
		}
		if event.Method == appserver.EventTurnStarted {
			t.turn = event.TurnID
		}
		unloaded = unloaded || event.Method == appserver.EventThreadClosed ||
			event.Status != nil && event.Status.Type == appserver.StatusNotLoaded
	}
	return unloaded
}
