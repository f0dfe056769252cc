package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

const (
	// glance is the size of the list that is enough while a few threads run.
	glance = 4
	// slack covers the time between Codex stamping a row and committing it.
	slack = 2 * time.Second
	// maxLookUps is how many new rows are fetched one by one, and not by a walk.
	maxLookUps = 20
)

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
		if f.walk != nil {
			f.walk.overtaken[id] = true
		}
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
