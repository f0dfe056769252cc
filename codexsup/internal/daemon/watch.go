package daemon

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/filewatch"
	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	firstRetry = 20 * time.Millisecond
	lastRetry  = 30 * time.Second
	// shedDelay lets one new connection serve for a burst of spawned threads.
	// Codex waits a minute before it unloads one.
	shedDelay = time.Second
	// readers is how many threads are read at once.
	readers = 8
)

// errSubscribed ends a connection that Codex has subscribed to a thread, as it
// does every connection when a thread is spawned. That would keep it loaded.
var errSubscribed = errors.New("the connection is subscribed to a spawned thread")

// Watch tells of each thread that the daemon has loaded, and again whenever its
// status, name or rollout changes, in order. A thread that is unloaded, or
// whose daemon is gone, comes once more as [appserver.StatusNotLoaded].
//
// It calls ready once it has told of what there is at the start, and returns
// when ctx ends. The socket's folder tells it when a daemon comes.
func (a Address) Watch(ctx context.Context, tell func(appserver.Thread), ready func()) {
	w := watch{tell: tell, ready: sync.OnceFunc(ready), loaded: map[string]appserver.Thread{}}
	door := door{home: a.home, stirred: make(chan struct{}, 1)}
	defer door.close()
	defer w.ready()
	for retry := firstRetry; ctx.Err() == nil; {
		door.watch()
		began := time.Now()
		conn, err := a.Dial(ctx)
		if err == nil {
			err = w.follow(ctx, conn)
			_ = conn.Close()
		}
		if errors.Is(err, errSubscribed) || ctx.Err() != nil {
			continue
		}
		w.keepOnly(nil)
		w.ready()
		if time.Since(began) > lastRetry {
			retry = firstRetry
		}
		if door.wait(ctx, retry, err) {
			retry = firstRetry
		} else {
			retry = min(2*retry, lastRetry)
		}
	}
}

// door notices the control socket being made.
type door struct {
	home         string
	stirred      chan struct{}
	outer, inner *filewatch.Watch
}

// watch starts afresh, since either folder may have been made or replaced.
func (d *door) watch() {
	if d.home == "" {
		return
	}
	before := *d
	defer before.close()
	folder := filepath.Dir(appserver.ControlSocket(d.home))
	// Where a watch fails, wait goes by the clock.
	d.outer, _ = filewatch.Start(d.home, func(name string) {
		if name == "" || name == filepath.Base(folder) {
			syncx.Wake(d.stirred)
		}
	})
	d.inner, _ = filewatch.Start(folder, func(string) { syncx.Wake(d.stirred) })
}

// wait follows a failure, and reports whether a change of the folders ended it.
// A socket is there a moment before it accepts, so at first the clock counts too.
func (d *door) wait(ctx context.Context, retry time.Duration, failure error) bool {
	var timeout <-chan time.Time
	if !Absent(failure) || retry < time.Second || d.outer == nil {
		timeout = time.After(retry)
	}
	select {
	case <-d.stirred:
		return true
	case <-timeout:
	case <-ctx.Done():
	}
	return false
}

func (d *door) close() {
	d.outer.Stop()
	d.inner.Stop()
}

// watch is what one call of Watch has told.
type watch struct {
	tell   func(appserver.Thread)
	ready  func()
	loaded map[string]appserver.Thread
}

// follow serves for as long as one connection does. It answers no request,
// since the first answer would settle that for the terminal too.
func (w *watch) follow(ctx context.Context, conn *appserver.Conn) error {
	events := conn.Subscribe("")
	if err := w.readAll(ctx, conn); err != nil {
		return err
	}
	w.ready()
	serving, end := context.WithCancelCause(ctx)
	defer end(nil)
	shed := sync.OnceFunc(func() { time.AfterFunc(shedDelay, func() { end(errSubscribed) }) })
	// older counts the queued events that a read has overtaken. Their status would be a step back.
	for older := events.Pending(); ; older = max(older-1, 0) {
		event, err := events.Next(serving)
		if err != nil {
			return errors.Join(err, context.Cause(serving))
		}
		thread, known := w.loaded[event.ThreadID]
		switch {
		case event.Request != nil, strings.HasPrefix(event.Method, "turn/"), strings.HasPrefix(event.Method, "item/"):
			shed()
			continue
		case event.Method == appserver.EventThreadClosed, event.Status != nil && event.Status.Type == appserver.StatusNotLoaded:
			w.drop(event.ThreadID)
			continue
		case event.Status != nil && known && older > 0:
			if thread, err = read(ctx, conn, event.ThreadID); err != nil {
				return err
			}
			event.Status, older = nil, events.Pending()+1
			if thread.Status.Type == appserver.StatusNotLoaded {
				w.drop(event.ThreadID)
				continue
			}
		case event.Status != nil && known:
		case event.Status != nil, known && (event.Method == "thread/name/updated" || event.Method == appserver.EventThreadReverted):
			status := thread.Status
			if thread, err = read(ctx, conn, event.ThreadID); err != nil {
				return err
			}
			// The read may be ahead of the events that are still queued.
			thread.Status = status
			if !known && thread.ParentThreadID != "" {
				shed()
			}
		default:
			continue
		}
		if event.Status != nil {
			thread.Status = *event.Status
		}
		w.put(thread)
	}
}

func (w *watch) readAll(ctx context.Context, conn *appserver.Conn) error {
	var ids []string
	for id, err := range conn.LoadedThreads(ctx) {
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	threads := make([]appserver.Thread, len(ids))
	var group errgroup.Group
	group.SetLimit(readers)
	for i, id := range ids {
		group.Go(func() (err error) {
			threads[i], err = read(ctx, conn, id)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	present := map[string]bool{}
	for _, thread := range threads {
		if thread.Status.Type != appserver.StatusNotLoaded {
			present[thread.ID] = true
			w.put(thread)
		}
	}
	w.keepOnly(present)
	return nil
}

// read gives only the id of a thread that Codex refuses to describe, as one that has just gone.
func read(ctx context.Context, conn *appserver.Conn, id string) (appserver.Thread, error) {
	thread, err := conn.ReadThread(ctx, id)
	if errors.As(err, new(*appserver.RPCError)) && !errors.Is(err, appserver.ErrOverloaded) {
		return appserver.Thread{ID: id, Status: appserver.Status{Type: appserver.StatusNotLoaded}}, nil
	}
	thread.Preview = ""
	return thread, err
}

func (w *watch) put(thread appserver.Thread) {
	w.loaded[thread.ID] = thread
	w.tell(thread)
}

func (w *watch) drop(id string) {
	if thread, known := w.loaded[id]; known {
		delete(w.loaded, id)
		thread.Status = appserver.Status{Type: appserver.StatusNotLoaded}
		w.tell(thread)
	}
}

func (w *watch) keepOnly(present map[string]bool) {
	for id := range w.loaded {
		if !present[id] {
			w.drop(id)
		}
	}
}
