package index

import (
	"cmp"
	"iter"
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

// table is the index's files in memory. A home may have a hundred thousand, so
// what is true of few of them is kept apart.
type table struct {
	// byID has nil for an id that is not in use.
	byID     []*file
	byFileID map[string]*file
	// reverted has the current file of each thread that has left its first one.
	reverted map[string]*file
	// heirs has the threads that show a file which is not their current one, oldest first.
	heirs map[*file][]share
	// folders lets the files of one project share its name.
	folders map[string]string
	// newest is the latest use of any.
	newest int64
}

func loadTable(db *database) (*table, error) {
	count, err := db.number(`SELECT count(*) FROM rollouts`)
	if err != nil {
		return nil, err
	}
	t := &table{byID: make([]*file, 0, count+1), byFileID: make(map[string]*file, count), folders: map[string]string{}}
	var errUndone error
	err = db.each(`SELECT id, name, size, modified, inode, source, cwd, parent, base, base_end, used, undone, title, ancestor FROM rollouts`, func(row *sqlite3.Stmt) bool {
		f := &file{id: row.ColumnInt64(0), title: row.ColumnText(12), Facts: said.Facts{
			Source: said.Source(row.ColumnInt64(5)), Cwd: row.ColumnText(6), Parent: row.ColumnText(7),
			Base: row.ColumnText(8), BaseEnd: row.ColumnInt64(9), Used: row.ColumnInt64(10), Ancestor: row.ColumnText(13),
		}}
		f.see(sighting{row.ColumnText(1), stamp{row.ColumnInt64(2), row.ColumnInt64(3), row.ColumnInt64(4)}})
		if undone := row.ColumnRawText(11); len(undone) > len("[]") && jsonx.Unmarshal(undone, &f.Undone) != nil {
			errUndone = errDamaged
		}
		t.put(f)
		return true
	})
	return t, cmp.Or(err, errUndone)
}

func (t *table) put(f *file) {
	if _, known := t.folders[f.Cwd]; !known {
		t.folders[f.Cwd] = f.Cwd
	}
	f.Cwd = t.folders[f.Cwd]
	for int64(len(t.byID)) <= f.id {
		t.byID = append(t.byID, nil)
	}
	t.byID[f.id], t.byFileID[f.fileID] = f, f
}

func (t *table) remove(f *file) {
	if t.file(f.id) != nil {
		t.byID[f.id] = nil
	}
	delete(t.byFileID, f.fileID)
}

// file is nil if no file has that id.
func (t *table) file(id int64) *file {
	if id < 0 || id >= int64(len(t.byID)) {
		return nil
	}
	return t.byID[id]
}

// files gives them in the order of their ids.
func (t *table) files() iter.Seq[*file] {
	return func(yield func(*file) bool) {
		for _, f := range t.byID {
			if f != nil && !yield(f) {
				return
			}
		}
	}
}

// current is the file that a thread writes to now, or nil.
func (t *table) current(thread string) *file {
	if f := t.reverted[thread]; f != nil {
		return f
	}
	if f := t.byFileID[thread]; f != nil && t.isCurrent(f) && f.thread == thread {
		return f
	}
	return nil
}

func (t *table) isCurrent(f *file) bool {
	if later := t.reverted[f.thread]; later != nil {
		return later == f
	}
	return f.Source != said.ByNobody
}

func (db *database) saveFile(f *file) error {
	undone, err := jsonx.Marshal(f.Undone)
	if err != nil {
		return err
	}
	return db.exec(`REPLACE INTO rollouts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		f.id, f.name, f.size, f.modified, f.inode, int64(f.Source), f.Cwd, f.Parent, f.Base, f.BaseEnd, f.Used, string(undone), f.title, f.Ancestor)
}

// link works out each thread's current file, and which threads show which files.
func (t *table) link() {
	t.reverted, t.heirs, t.newest = map[string]*file{}, map[*file][]share{}, 0
	for f := range t.files() {
		t.newest = max(t.newest, f.Used)
		if f.fileID == f.thread || f.Source == said.ByNobody {
			continue
		}
		// The id of a revert's file tells its time.
		if other := t.reverted[f.thread]; other == nil || f.fileID > other.fileID {
			t.reverted[f.thread] = f
		}
	}
	for heir := range t.files() {
		if heir.Base == "" || !t.isCurrent(heir) || heir.archived() {
			continue
		}
		t.lineage(heir, func(f *file, end int64) {
			if f != heir {
				t.heirs[f] = append(t.heirs[f], share{heir, end})
			}
		})
	}
	for _, shares := range t.heirs {
		slices.SortFunc(shares, func(a, b share) int { return cmp.Compare(a.by.thread, b.by.thread) })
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
		root = cmp.Or(f.Ancestor, f.Parent)
		f = t.current(root)
	}
	return root
}
