package daemon

import (
	"context"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// viewWait is how long a slow daemon can hold up the first look at it.
const viewWait = time.Second

// Running has the threads that a daemon runs a turn of, each with its active
// flags, which have spaces between them. It never changes.
type Running map[string]string

// Differs gives the threads that stand otherwise than before.
func (r Running) Differs(before Running) (ids []string) {
	for id, flags := range r {
		if earlier, ran := before[id]; !ran || earlier != flags {
			ids = append(ids, id)
		}
	}
	for id := range before {
		if _, runs := r[id]; !runs {
			ids = append(ids, id)
		}
	}
	return ids
}

// Views keeps what each home's daemon runs, for display. Its zero value is ready to use.
type Views struct {
	changes syncx.Bell
	mu      sync.Mutex
	homes   map[string]*view
}

type view struct {
	until   <-chan struct{}
	ready   context.Context
	running Running
}

// Changes has a value after any daemon's Running has changed, until ctx ends.
func (v *Views) Changes(ctx context.Context) <-chan struct{} { return v.changes.Listen(ctx) }

// Running is what the daemon of a home runs now. The first call begins to
// follow it, which goes on until the channel is closed or the life ends.
func (v *Views) Running(l *life.Life, home appserver.Options, until <-chan struct{}) Running {
	v.mu.Lock()
	own := v.homes[home.Home]
	if own == nil || own.until != until {
		own = v.start(l, home, until)
	}
	v.mu.Unlock()
	<-own.ready.Done()
	v.mu.Lock()
	defer v.mu.Unlock()
	return own.running
}

func (v *Views) start(l *life.Life, home appserver.Options, until <-chan struct{}) *view {
	ctx, stop := context.WithCancel(l.Open)
	ready, isReady := context.WithTimeout(ctx, viewWait)
	own := &view{until: until, ready: ready}
	if v.homes == nil {
		v.homes = map[string]*view{}
	}
	v.homes[home.Home] = own
	go func() {
		defer stop()
		select {
		case <-until:
		case <-ctx.Done():
		}
	}()
	l.Spawn(func() { Of(home).Watch(ctx, func(thread appserver.Thread) { v.note(own, thread) }, isReady) })
	return own
}

func (v *Views) note(own *view, thread appserver.Thread) {
	v.mu.Lock()
	defer v.mu.Unlock()
	running := Running{}
	maps.Copy(running, own.running)
	if delete(running, thread.ID); thread.Status.Type == appserver.StatusActive {
		running[thread.ID] = strings.Join(thread.Status.ActiveFlags, " ")
	}
	if !maps.Equal(running, own.running) {
		own.running = running
		v.changes.Ring()
	}
}
