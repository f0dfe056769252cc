package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/said"
	"github.com/codexsup/go-sdk/rollout"
)

// maxLineage bounds a chain of forks, so that a circle ends.
const maxLineage = 1024

// file is what every search needs to know of a rollout.
type file struct {
	id int64
	sighting
	// thread and fileID are in the name. They differ after a revert.
	thread, fileID string

	said.Facts
	// title is set only in a thread's current file.
	title string

	// shownBy has the threads whose transcripts have this file's passages, oldest first.
	shownBy []share
}

// share is the bytes of a file, up to end, that a thread shows.
type share struct {
	// by is the thread's current file.
	by  *file
	end int64
}

func (f *file) see(s sighting) {
	f.sighting = s
	f.thread, f.fileID = rollout.IDsInName(s.name)
}

// table is the index's files in memory.
type table struct {
	byID     map[int64]*file
	byFileID map[string]*file
	// current has the file that each thread writes to now.
	current map[string]*file
	// newest is the latest use of any.
	newest int64
}

func loadTable(db *database) (*table, error) {
	var (
		files     []*file
		errUndone error
	)
	err := db.each(`SELECT id, name, size, modified, inode, source, cwd, parent, base, base_end, used, undone, title FROM rollouts`, func(row *sqlite3.Stmt) bool {
		f := &file{id: row.ColumnInt64(0), title: row.ColumnText(12), Facts: said.Facts{
			Source: said.Source(row.ColumnInt64(5)), Cwd: row.ColumnText(6), Parent: row.ColumnText(7),
			Base: row.ColumnText(8), BaseEnd: row.ColumnInt64(9), Used: row.ColumnInt64(10),
		}}
		f.see(sighting{row.ColumnText(1), stamp{row.ColumnInt64(2), row.ColumnInt64(3), row.ColumnInt64(4)}})
		if undone := row.ColumnRawText(11); len(undone) > len("[]") && jsonx.Unmarshal(undone, &f.Undone) != nil {
			errUndone = errDamaged
		}
		files = append(files, f)
		return true
	})
	t := &table{byID: make(map[int64]*file, len(files)), byFileID: make(map[string]*file, len(files))}
	for _, f := range files {
		t.put(f)
	}
	return t, cmp.Or(err, errUndone)
}

func (t *table) put(f *file) { t.byID[f.id], t.byFileID[f.fileID] = f, f }

func (t *table) remove(f *file) {
	delete(t.byID, f.id)
	delete(t.byFileID, f.fileID)
}

func (db *database) saveFile(f *file) error {
	undone, err := jsonx.Marshal(f.Undone)
	if err != nil {
		return err
	}
	return db.exec(`REPLACE INTO rollouts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		f.id, f.name, f.size, f.modified, f.inode, int64(f.Source), f.Cwd, f.Parent, f.Base, f.BaseEnd, f.Used, string(undone), f.title)
}

// link works out each thread's current file, and which threads show which files.
func (t *table) link() {
	t.current, t.newest = make(map[string]*file, len(t.byID)), 0
	for _, f := range t.byID {
		f.shownBy, t.newest = f.shownBy[:0], max(t.newest, f.Used)
		// The id of a revert's file tells its time.
		if other := t.current[f.thread]; f.Source != said.ByNobody && (other == nil || other.fileID == f.thread || f.fileID != f.thread && f.fileID > other.fileID) {
			t.current[f.thread] = f
		}
	}
	for _, current := range t.current {
		if !current.archived() {
			t.lineage(current, func(f *file, end int64) { f.shownBy = append(f.shownBy, share{current, end}) })
		}
	}
	for _, f := range t.byID {
		slices.SortFunc(f.shownBy, func(a, b share) int { return cmp.Compare(a.by.thread, b.by.thread) })
	}
}

// lineage visits a file and then its bases, each with the end of what counts.
func (t *table) lineage(f *file, visit func(f *file, end int64)) {
	end := int64(math.MaxInt64)
	for step := 0; f != nil && step < maxLineage; step++ {
		visit(f, end)
		f, end = t.byFileID[f.Base], f.BaseEnd
	}
}

// beginning gives a thread's first turn and the first line of its first prompt.
func (t *table) beginning(thread *file, ledgerOf func(*file) (*ledger, error)) (turnID, opening string, err error) {
	t.lineage(thread, func(f *file, end int64) {
		l, errLedger := ledgerOf(f)
		if err = cmp.Or(err, errLedger); err != nil {
			return
		}
		for turn := range l.Turns() {
			if turn.Start < end && !f.IsUndone(turn.Start) {
				turnID, opening = turn.ID, cmp.Or(l.Opening, opening)
				return
			}
		}
	})
	return turnID, opening, err
}

// isOlder goes by ancestry, and else by the time in the threads' ids.
func (f *file) isOlder(other *file) bool {
	return other.Parent == f.thread || f.Parent != other.thread && f.thread < other.thread
}

// family names the thread that a file's thread goes back to through forks.
// That thread may be gone.
func (t *table) family(f *file) string {
	root := f.thread
	for step := 0; f != nil && f.Parent != "" && step < maxLineage; step++ {
		root, f = f.Parent, t.current[f.Parent]
	}
	return root
}
