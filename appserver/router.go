package appserver

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// maxDepth bounds a walk up a thread's ancestors, which damaged data could make a cycle.
const maxDepth = 64

// router hands each event to the subscriptions of its thread and of that thread's ancestors.
type router struct {
	conn *Conn

	mu      sync.Mutex
	all     []*Subscription
	threads map[string][]*Subscription
	parents map[string]string   // "" for a thread known to have none
	held    map[string][]queued // events of threads whose ancestors are being looked up
	early   earlyWarnings
}

func (r *router) init(c *Conn) {
	r.conn = c
	r.threads = map[string][]*Subscription{}
	r.parents = map[string]string{}
	r.held = map[string][]queued{}
}

func (r *router) add(s *Subscription) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s.threadID == "" {
		r.all = append(r.all, s)
	} else {
		r.threads[s.threadID] = append(r.threads[s.threadID], s)
		for _, q := range r.early.take(s.threadID) {
			s.push(&q.event, q.size)
		}
	}
}

func (r *router) remove(s *Subscription) {
	r.mu.Lock()
	defer r.mu.Unlock()
	same := func(other *Subscription) bool { return other == s }
	r.all = slices.DeleteFunc(r.all, same)
	if r.threads[s.threadID] = slices.DeleteFunc(r.threads[s.threadID], same); len(r.threads[s.threadID]) == 0 {
		delete(r.threads, s.threadID)
	}
}

func (r *router) learn(threadID, parentID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.parents[threadID] = parentID
}

func (r *router) route(e *Event, size int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.all {
		s.push(e, size)
	}
	warns := e.Warning() != ""
	if warns && r.threads[e.ThreadID] == nil {
		r.early.keep(queued{*e, size})
	}
	if e.ThreadID == "" && (warns || e.Method == EventRateLimits) {
		r.broadcast(e, size)
		return
	}
	if _, waiting := r.held[e.ThreadID]; waiting || r.lookUp(e) {
		r.held[e.ThreadID] = append(r.held[e.ThreadID], queued{*e, size})
		return
	}
	r.deliver(e, size)
}

// broadcast tells every thread of what concerns them all.
func (r *router) broadcast(e *Event, size int) {
	for _, subscriptions := range r.threads {
		for _, s := range subscriptions {
			s.push(e, size)
		}
	}
}

func (r *router) deliver(e *Event, size int) {
	for id, depth := e.ThreadID, 0; id != "" && depth < maxDepth; id, depth = r.parents[id], depth+1 {
		for _, s := range r.threads[id] {
			s.push(e, size)
		}
	}
	if e.Method == EventThreadClosed {
		delete(r.parents, e.ThreadID)
	}
}

// lookUp starts to find out whose descendant the event's thread is, if that is
// needed. A spawned thread runs beside its parent, so nothing promises that
// the parent's spawn item names it before its first request arrives.
func (r *router) lookUp(e *Event) bool {
	if len(r.threads) == 0 || r.stranger(e.ThreadID) == "" {
		return false
	}
	// Every client hears the status of every thread, but only of its own threads' work.
	if e.Request == nil && !strings.HasPrefix(e.Method, "turn/") && !strings.HasPrefix(e.Method, "item/") {
		return false
	}
	threadID := e.ThreadID
	return r.conn.spawn(func() { r.trace(threadID) }) == nil
}

// stranger returns the first thread of unknown parentage between id and a subscribed or root thread.
func (r *router) stranger(id string) string {
	for depth := 0; id != "" && r.threads[id] == nil && depth < maxDepth; depth++ {
		parent, known := r.parents[id]
		if !known {
			return id
		}
		id = parent
	}
	return ""
}

// trace reads a thread's ancestors and then delivers its held events in order.
func (r *router) trace(threadID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id := r.stranger(threadID); id != ""; id = r.stranger(threadID) {
		r.mu.Unlock()
		thread, err := r.conn.ReadThread(context.Background(), id)
		r.mu.Lock()
		if err != nil {
			r.conn.options.Logger.Warn("cannot tell which thread spawned another", "thread", id, "cause", err)
			break
		}
		r.parents[id] = thread.ParentThreadID
	}
	for _, q := range r.held[threadID] {
		r.deliver(&q.event, q.size)
	}
	delete(r.held, threadID)
}
