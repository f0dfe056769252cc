package catalog

import (
	"context"
	"log/slog"
	"math"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// waitPages is how many native pages a caller waits for while the index is
// being built. A page that lies deeper is quicker to get from Codex.
const waitPages = 4

// Index keeps every row of a home in memory and follows the home's changes.
// It is safe for concurrent use.
type Index struct {
	stop    context.CancelFunc
	feeding sync.WaitGroup
	// retry cuts short the pause after a failure.
	retry chan struct{}

	mu sync.RWMutex
	table
	standing
	// progress is closed and replaced whenever the standing changes.
	progress chan struct{}
	watchers map[*Watcher]bool
	// forgotten keeps a reply that was already on its way from undoing a Forget.
	forgotten map[string]bool
}

// standing is how far the index can be trusted.
type standing struct {
	// Until the index is complete it has these pages, and with them every row
	// of the seconds above floor.
	pages    int
	floor    int64
	complete bool
	// err is why the index has lost touch with Codex.
	err error
}

// NewIndex starts to build an index.
func NewIndex(home Home, log *slog.Logger) *Index {
	ctx, stop := context.WithCancel(context.Background())
	ix := &Index{
		stop: stop, retry: make(chan struct{}, 1),
		table: table{byID: map[string]*Row{}}, standing: standing{floor: math.MaxInt64},
		progress: make(chan struct{}), watchers: map[*Watcher]bool{}, forgotten: map[string]bool{},
	}
	ix.feeding.Go(func() {
		ix.keepFed(ctx, home, log)
		ix.stand(func(s *standing) { s.err = appserver.ErrClosed })
	})
	return ix
}

// Close returns once the index has stopped.
func (ix *Index) Close() {
	ix.stop()
	ix.feeding.Wait()
}

// Page answers as soon as the index has all of the page; for a search, that
// may be only once it is complete. If served is false, ask a [Pager].
func (ix *Index) Page(ctx context.Context, q Query) (page Page, served bool, err error) {
	giveUp := math.MaxInt
	for waited := false; q.After.native == ""; waited = true {
		ix.mu.RLock()
		s, progress := ix.standing, ix.progress
		page, short := ix.page(q, s.floor)
		if q.Count && s.complete && q.After == (Cursor{}) {
			page.Total = ix.count(q.Filter)
		}
		ix.mu.RUnlock()
		giveUp = min(giveUp, s.pages+waitPages)
		switch {
		case s.err != nil && waited:
			return Page{}, false, s.err
		case s.err != nil:
			syncx.Wake(ix.retry)
			return Page{}, false, nil
		case !short:
			return page, true, nil
		case s.pages >= giveUp && !q.narrow():
			return Page{}, false, nil
		}
		select {
		case <-progress:
		case <-ctx.Done():
			return Page{}, false, ctx.Err()
		}
	}
	return Page{}, false, nil
}

// Forget drops the row of a thread that is known to be archived or gone.
func (ix *Index) Forget(id string) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.forgotten[id] = true
	ix.set(id, nil)
}

func (ix *Index) row(id string) *Row {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	return ix.byID[id]
}

// set changes or, with nil, removes a row. It needs the lock.
func (ix *Index) set(id string, row *Row) (changed bool) {
	old := ix.byID[id]
	switch {
	case old == row, row != nil && (ix.forgotten[id] || old != nil && *old == *row):
		return false
	case row == nil:
		ix.remove(old)
	default:
		ix.put(row)
	}
	// The rows that the first walk finds are no news.
	if old != nil || ix.complete || row.RecencyAt > ix.floor {
		for w := range ix.watchers {
			w.note(Change{id, old, row})
		}
	}
	return true
}

// stand changes the standing, and tells whom that concerns.
func (ix *Index) stand(change func(*standing)) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	was := ix.standing
	change(&ix.standing)
	close(ix.progress)
	ix.progress = make(chan struct{})
	if was.complete != ix.complete || (was.err == nil) != (ix.err == nil) {
		for w := range ix.watchers {
			w.lose()
		}
	}
}
