package catalog

import (
	"context"

	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	// maxBacklog is how many changes a watcher may leave unread.
	maxBacklog = 1024
	// watchPages is how many native pages a new watcher waits for. With a
	// larger home it starts early, and lists again once the index is complete.
	watchPages = 10
)

// Change is a row before and after one change. Nil is no row.
type Change struct {
	ID            string
	Before, After *Row
}

// Watcher gathers an index's changes. It never holds the index up: too many
// unread changes become a loss.
type Watcher struct {
	ix   *Index
	wake chan<- struct{}

	// The index's lock guards these.
	changes []Change
	lost    bool
}

// Watch returns a watcher that signals wake, without blocking, when it has
// news. It first gives the index until ctx ends to be built.
func (ix *Index) Watch(ctx context.Context, wake chan<- struct{}) *Watcher {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for !ix.complete && ix.err == nil && ix.pages < watchPages && ctx.Err() == nil {
		progress := ix.progress
		ix.mu.Unlock()
		select {
		case <-progress:
		case <-ctx.Done():
		}
		ix.mu.Lock()
	}
	w := &Watcher{ix: ix, wake: wake}
	ix.watchers[w] = true
	return w
}

// Take returns the changes since the last Take, oldest first. If lost is true
// there are none, and the home must be listed again.
func (w *Watcher) Take() (changes []Change, lost bool) {
	w.ix.mu.Lock()
	defer w.ix.mu.Unlock()
	changes, lost = w.changes, w.lost
	w.changes, w.lost = nil, false
	return changes, lost
}

// Row returns a thread's row as it is now, or nil.
func (w *Watcher) Row(id string) *Row { return w.ix.row(id) }

// Close ends the watch.
func (w *Watcher) Close() {
	w.ix.mu.Lock()
	defer w.ix.mu.Unlock()
	delete(w.ix.watchers, w)
}

func (w *Watcher) note(change Change) {
	switch {
	case w.lost:
	case len(w.changes) == maxBacklog:
		w.lose()
	default:
		w.changes = append(w.changes, change)
		syncx.Wake(w.wake)
	}
}

func (w *Watcher) lose() {
	w.changes, w.lost = nil, true
	syncx.Wake(w.wake)
}
