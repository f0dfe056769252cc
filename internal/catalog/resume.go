package catalog

import (
	"context"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

const (
	// keptLife is how long rows are taken over from run to run. Then all are
	// listed again, for the sake of what Codex changes without a sign.
	keptLife = 7 * 24 * time.Hour
	// A read of one thread costs about as much as rowsPerRead rows of a list.
	rowsPerRead = 10
	// sample is how many rows must agree with Codex for the rest to be trusted.
	sample = 20
)

// inheritance is the rows of an earlier run, and all that can be done with them while Codex starts.
type inheritance struct {
	*kept
	table table
	// renamed has the threads whose titles in the file of names differ.
	renamed  []string
	rollouts tree
	// names stands where the file of names ended before it was read.
	names nameLog
}

// inherit returns nil if there are no rows to take over.
func inherit(home Home) *inheritance {
	k := readKept(home.Kept)
	if k == nil || time.Since(k.walked) > keptLife || k.since.After(time.Now()) {
		return nil
	}
	var names nameLog
	names.start(filepath.Join(home.Dir, NameFile))
	titles, err := Titles(home.Dir)
	if err != nil {
		return nil
	}
	from := &inheritance{kept: k, names: names, table: table{entries: make([]entry, len(k.rows)), byID: make(map[string]*Row, len(k.rows))}}
	for i, row := range k.rows {
		from.table.entries[i], from.table.byID[row.ID] = entry{pairsOf(row.folded), row}, row
		if row.Name != titles[row.ID] {
			from.renamed = append(from.renamed, row.ID)
		}
	}
	from.rollouts.rescan(filepath.Join(home.Dir, Sessions), &news{})
	return from
}

// resume takes over an earlier run's rows in place of the first walk, and asks
// Codex only about what has changed since. No row is served before that. If
// too much has changed, a walk is due when it returns.
func (f *feed) resume(ctx context.Context, from *inheritance) error {
	for _, row := range from.rows {
		row.Lock = f.locks.Of(row.ID)
	}
	f.ix.mu.Lock()
	f.ix.table = from.table
	f.ix.mu.Unlock()
	from.rollouts.hasRow = f.hints.rollouts.hasRow
	f.hints.rollouts, f.hints.names = from.rollouts, from.names
	f.since, f.walked, f.programmatic = from.since, from.walked, from.programmatic
	f.walks, f.nextWalk, f.survey = 1, time.Time{}, nil
	if err := f.head(ctx); err != nil {
		return err
	}

	ids := f.ids()
	n := f.mismatches(ids)
	for _, id := range from.renamed {
		n.name(id, File{})
	}
	if f.hints.names.read(&n); n.everything || len(n.threads) > nativePage+len(ids)/rowsPerRead {
		f.startOver()
		return nil
	}
	if err := f.confirm(ctx, n); err != nil {
		return err
	}
	// Codex's database may have been made anew, with other times.
	first, err := f.conn.ListThreads(ctx, appserver.ListParams{Limit: sample, StateDBOnly: true})
	for _, thread := range first.Threads {
		if f.listed(thread) && thread.UpdatedAt < f.since.Add(-slack).Unix() {
			f.nextWalk = time.Now()
		}
	}
	if !f.nextWalk.IsZero() {
		f.startOver()
	} else if err == nil {
		f.complete()
	}
	return err
}

// startOver drops the rows that were taken over, which a walk would otherwise serve until its end.
func (f *feed) startOver() {
	f.ix.mu.Lock()
	defer f.ix.mu.Unlock()
	f.ix.table, f.walks, f.nextWalk = table{byID: map[string]*Row{}}, 0, time.Now()
}

// mismatches is [hints.mismatches] without the threads that are known to be a program's.
func (f *feed) mismatches(rows []string) news {
	n, known := f.hints.mismatches(rows), f.programmatic
	f.programmatic = make(map[string]bool, len(known))
	for id, file := range n.threads {
		if file != (File{}) && (known[id] || file.Programmatic()) {
			f.programmatic[id], f.unkept = true, f.unkept || !known[id]
			delete(n.threads, id)
		}
	}
	return n
}

// keep leaves the rows for the next run.
func (f *feed) keep(log *slog.Logger) {
	if f.keepNow = false; f.home.Kept == "" || !f.unkept {
		return
	}
	f.unkept = false
	k := kept{codex: f.conn.Info().Version, since: f.since, walked: f.walked, programmatic: f.programmatic}
	f.ix.mu.RLock()
	k.rows = make([]*Row, len(f.ix.entries))
	for i, e := range f.ix.entries {
		k.rows[i] = e.Row
	}
	f.ix.mu.RUnlock()
	if err := k.write(f.home.Kept); err != nil {
		log.Warn("cannot keep the catalog's rows for the next start", "cause", err)
	}
}
