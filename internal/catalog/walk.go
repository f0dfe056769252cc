package catalog

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

const (
	// firstPage is just enough for a caller's usual page, which is waiting for it.
	firstPage = 60

	// A home that cannot be watched is walked again and again, for about one
	// part in pollShare of the time.
	pollShare    = 20
	shortestPoll = 2 * time.Second
)

// walk is a pass over the whole list. It takes one page at a time, so that
// changes show in between.
type walk struct {
	began time.Time
	pages *stream
	seen  map[string]bool
	// overtaken has the threads that may have changed since their page was read ahead.
	overtaken map[string]bool
	// scanAt is the page for which Codex looks at its files, if we cannot.
	scanAt int
}

func (f *feed) beginWalk() {
	f.endWalk()
	f.walk = &walk{
		began: time.Now(), pages: newStream(f.conn, appserver.ListParams{}),
		seen: map[string]bool{}, overtaken: map[string]bool{}, scanAt: -1,
	}
	if f.nextWalk = (time.Time{}); f.walks == 0 {
		f.walk.pages.params.Limit = firstPage
	} else if f.dir == "" {
		f.walk.scanAt = (f.walks - 1) % f.lastPages
	}
}

func (f *feed) endWalk() {
	if f.walk != nil {
		f.walk.pages.close()
		f.walk = nil
	}
}

// step takes the walk's next page.
func (f *feed) step(ctx context.Context) error {
	if f.walk == nil {
		f.beginWalk()
	}
	w := f.walk
	f.asking()
	if w.pages.taken == w.scanAt {
		scanned, err := f.conn.ListThreads(ctx, appserver.ListParams{Cursor: w.pages.params.Cursor, Limit: nativePage})
		if err != nil {
			return err
		}
		for _, thread := range scanned.Threads {
			f.listed(thread)
		}
	}
	page, err := w.pages.next(ctx)
	if err == nil {
		err = f.take(ctx, page.Threads)
	}
	if err != nil {
		return err
	}
	if survey := f.survey; survey != nil && len(page.Threads) > 0 {
		f.survey = nil
		if stale, err := survey.adopt(ctx, f.home, f.conn, span{w.seen, w.pages.oldest, math.MaxInt64, page.NextCursor}); stale.thisPage || err != nil {
			f.beginWalk()
			return err
		}
	}
	if page.NextCursor == "" {
		return f.finish(ctx)
	}
	f.ix.stand(func(s *standing) {
		if s.pages++; len(page.Threads) > 0 {
			s.floor = min(s.floor, w.pages.oldest)
		}
	})
	return nil
}

// take adds a page of the walk, which may be older than what was heard since.
func (f *feed) take(ctx context.Context, threads []appserver.Thread) error {
	var (
		doubtful []appserver.Thread
		ids      []string
	)
	for _, thread := range threads {
		switch {
		case f.walk.seen[thread.ID]: // a look at the latest changes has given it
		case f.walk.overtaken[thread.ID]:
			doubtful, ids = append(doubtful, thread), append(ids, thread.ID)
		default:
			f.listed(thread)
		}
	}
	read, err := f.home.readAll(ctx, f.conn, ids)
	if err != nil {
		return err
	}
	for i, now := range read {
		if listable(now) {
			doubtful[i].Name, doubtful[i].Status = now.Name, now.Status
		}
		if now.ID != "" && !now.Archived() {
			f.listed(doubtful[i])
		}
	}
	return nil
}

// finish drops the rows that a walk did not meet, and the first time also
// holds the rows against the files.
func (f *feed) finish(ctx context.Context) error {
	w := f.walk
	unmet := slices.DeleteFunc(f.ids(), func(id string) bool { return w.seen[id] })
	if len(unmet) > 0 {
		// A row may have risen past the walk.
		if err := f.head(ctx); err != nil {
			return err
		}
	}
	for _, id := range unmet {
		if !w.seen[id] {
			f.set(id, nil)
		}
	}
	f.endWalk()
	f.survey, f.lastPages, f.walked, f.unkept = nil, w.pages.taken, w.began, true
	if f.walks++; f.dir == "" {
		f.nextWalk = time.Now().Add(max(shortestPoll, pollShare*time.Since(w.began)))
	} else if f.walks == 1 {
		if err := f.confirm(ctx, f.mismatches(f.ids())); err != nil {
			return err
		}
		if !f.nextWalk.IsZero() {
			return nil // complete only with the rows that the next walk brings
		}
	}
	f.complete()
	return nil
}

func (f *feed) complete() {
	f.keepNow = true
	f.ix.stand(func(s *standing) { s.complete, s.floor, s.err = true, math.MinInt64, nil })
}

func (f *feed) ids() []string {
	f.ix.mu.RLock()
	defer f.ix.mu.RUnlock()
	return slices.Collect(maps.Keys(f.ix.byID))
}
