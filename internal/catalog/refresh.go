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
	// glance is the size of the list that is enough while a few threads run.
	glance = 4
	// slack covers the time between Codex stamping a row and committing it.
	slack = 2 * time.Second
	// maxLookUps is how many new rows are fetched one by one, and not by a walk.
	maxLookUps = 20

	// A home that cannot be watched is walked again and again, for about one
	// part in pollShare of the time.
	pollShare    = 20
	shortestPoll = 2 * time.Second
)

// walk is a pass over the whole list. It takes one page at a time, so that
// changes show in between.
type walk struct {
	began   time.Time
	cursor  string
	cursors trail
	seen    map[string]bool
	// scanAt is the page for which Codex looks at its files, if we cannot.
	scanAt int
}

func (f *feed) step(ctx context.Context) error {
	if f.walk == nil {
		f.walk, f.nextWalk = &walk{began: time.Now(), cursors: trail{}, seen: map[string]bool{}, scanAt: -1}, time.Time{}
		if f.dir == "" && f.walks > 0 {
			f.walk.scanAt = (f.walks - 1) % (len(f.ids())/nativePage + 1)
		}
	}
	w := f.walk
	f.asking()
	params := appserver.ListParams{Cursor: w.cursor, Limit: nativePage, StateDBOnly: len(w.cursors) != w.scanAt}
	if f.walks == 0 && w.cursor == "" {
		params.Limit = firstPage
	}
	page, err := w.cursors.list(ctx, f.conn, params)
	if err != nil {
		return err
	}
	for _, thread := range page.Threads {
		f.listed(thread)
	}
	if survey := f.survey; survey != nil && len(page.Threads) > 0 {
		f.survey = nil
		if found, err := survey.adopt(ctx, f.home, f.conn, w.seen, page.Threads[len(page.Threads)-1].RecencyAt, math.MaxInt64); found || err != nil {
			return err // the next step asks for this page again
		}
	}
	if w.cursor = page.NextCursor; w.cursor == "" {
		return f.finish(ctx)
	}
	f.ix.stand(func(s *standing) {
		if s.pages++; len(page.Threads) > 0 {
			s.floor = min(s.floor, page.Threads[len(page.Threads)-1].RecencyAt)
		}
	})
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
	f.walk, f.survey = nil, nil
	if f.walks++; f.dir == "" {
		f.nextWalk = time.Now().Add(max(shortestPoll, pollShare*time.Since(w.began)))
	} else if f.walks == 1 {
		if err := f.confirm(ctx, f.hints.mismatches(f.ids())); err != nil {
			return err
		}
		if !f.nextWalk.IsZero() {
			return nil // complete only with the rows that the next walk brings
		}
	}
	f.ix.stand(func(s *standing) { s.complete, s.floor, s.err = true, math.MinInt64, nil })
	return nil
}

func (f *feed) ids() []string {
	f.ix.mu.RLock()
	defer f.ix.mu.RUnlock()
	return slices.Collect(maps.Keys(f.ix.byID))
}

// head reads the rows that were updated since the last time.
func (f *feed) head(ctx context.Context) error {
	since := f.since.Add(-slack).Unix()
	f.since = time.Now()
	// Codex's clock may be behind ours, so an old row that has changed is news too.
	caughtUp := func(thread appserver.Thread) bool {
		old := thread.UpdatedAt < since
		return old && f.walks == 0 || !f.listed(thread) && old
	}
	f.asking()
	params := appserver.ListParams{SortKey: "updated_at", Limit: glance, StateDBOnly: true}
	page, err := f.conn.ListThreads(ctx, params)
	if err != nil || slices.ContainsFunc(page.Threads, caughtUp) || page.NextCursor == "" {
		return err
	}
	params.Cursor = page.NextCursor
	for thread, err := range Threads(ctx, f.conn, params) {
		if err != nil || caughtUp(thread) {
			return err
		}
	}
	return nil
}

// confirm asks Codex about each thread that a hint named. A read tells of a
// name, a status and an archive, but only a list gives a row's times.
func (f *feed) confirm(ctx context.Context, n news) error {
	var ids []string
	for id, file := range n.threads {
		// The first walk will bring what it lacks, and then the files are checked.
		if f.ix.row(id) != nil || f.walks > 0 && (file == File{} || !file.Programmatic()) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	f.asking()
	threads, err := f.home.readAll(ctx, f.conn, ids)
	if err != nil {
		return err
	}
	var missing []string
	for i, thread := range threads {
		switch row := f.ix.row(ids[i]); {
		case thread.ID == "" || thread.Archived():
			f.set(ids[i], nil)
		case row == nil && listable(thread):
			missing = append(missing, thread.ID)
		case row == nil:
		case listable(thread):
			next := *row
			next.describe(thread)
			f.set(row.ID, &next)
		default:
			f.nextWalk = time.Now()
		}
	}
	if len(missing) > maxLookUps {
		f.nextWalk = time.Now()
		return nil
	}
	return f.lookUp(ctx, missing)
}

// lookUp fetches rows from where they stand in the list.
func (f *feed) lookUp(ctx context.Context, ids []string) error {
	// The read that made Codex index a file did not yet give its place.
	threads, err := f.home.readAll(ctx, f.conn, ids)
	if err != nil {
		return err
	}
	for _, wanted := range threads {
		if wanted.ID == "" || f.ix.row(wanted.ID) != nil {
			continue
		}
		for thread, err := range Threads(ctx, f.conn, appserver.ListParams{Cursor: nativeBelow(wanted.RecencyAt + 1)}) {
			if err != nil {
				return err
			}
			if f.listed(thread); thread.ID == wanted.ID || thread.RecencyAt < wanted.RecencyAt {
				break
			}
		}
	}
	return nil
}
