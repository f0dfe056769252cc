package catalog

import (
	"context"
	"slices"
)

const (
	// maxBacklog is how many changed rows a watcher may leave unread.
	maxBacklog = 1024
	// watchPages is how many native pages a new watcher waits for. With a
	// larger home it starts early, and lists again once the index is complete.
	watchPages = 10
)

// Change is a row as a watcher last knew it and as it is now. Nil is no row.
type Change struct {
	ID            string
	Before, After *Row
}

// Watcher gathers an index's changes. It never holds the index up: several
// changes of one row become one, and too many rows become a loss.
type Watcher struct {
	ix   *Index
	wake chan<- struct{}

	// The index's lock guards these.
	changes []Change
	noted   map[string]bool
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
	w := &Watcher{ix: ix, wake: wake, noted: map[string]bool{}}
	ix.watchers[w] = true
	return w
}

// Take returns the changes since the last Take, oldest first, and then the
// rows named in also even if they have not changed. If lost is true there are
// none, and the home must be listed again.
func (w *Watcher) Take(also []string) (changes []Change, lost bool) {
	w.ix.mu.Lock()
	defer w.ix.mu.Unlock()
	for _, id := range also {
		w.note(id, w.ix.byID[id])
	}
	changes, lost = w.changes, w.lost
	w.changes, w.lost = nil, false
	clear(w.noted)
	for i := range changes {
		changes[i].After = w.ix.byID[changes[i].ID]
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before == nil && c.After == nil }), lost
}

// Close ends the watch.
func (w *Watcher) Close() {
	w.ix.mu.Lock()
	defer w.ix.mu.Unlock()
	delete(w.ix.watchers, w)
}

func (w *Watcher) note(id string, before *Row) {
	switch {
	case w.lost || w.noted[id]:
	case len(w.changes) == maxBacklog:
		w.lose()
	default:
		w.changes, w.noted[id] = append(w.changes, Change{ID: id, Before: before}), true
		signal(w.wake)
	}
}

func (w *Watcher) lose() {
	w.changes, w.lost = nil, true
	signal(w.wake)
}
