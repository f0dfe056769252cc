package index

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockRetry = 5 * time.Millisecond
	// manyChanges is how many rows a connection writes before it is opened anew.
	manyChanges = 5000
)

// Options say which index to keep.
type Options struct {
	// Home is the folder of the Codex home, and Path the index's own file.
	Home, Path string
	// Resident has the system report the home's changes, which spares each call
	// but the first a look at every rollout.
	Resident bool
	Log      *slog.Logger
}

// Progress is told now and then how many bytes of rollouts have been read, and
// how many there are to read. It may be nil.
type Progress func(done, total int64)

// Index is safe for concurrent use. Its calls run one at a time.
type Index struct {
	Options
	// turn has a value while a call runs, and guards the rest.
	turn chan struct{}
	lock *flock.Flock
	tree *tree

	db *database
	// table is what db held at version, with our own changes since.
	table   *table
	version int64
	// behind is true while the table may not agree with the tree.
	behind bool
	// unreadable has the rollouts that the log has been told of.
	unreadable map[string]bool
}

// New touches no file until the first call.
func New(opts Options) *Index {
	return &Index{
		Options: opts, turn: make(chan struct{}, 1), lock: flock.New(opts.Path + ".lock"),
		tree: newTree(opts.Home, opts.Resident), unreadable: map[string]bool{},
	}
}

// Close waits for a running call. No call may follow.
func (ix *Index) Close() {
	ix.turn <- struct{}{}
	defer func() { <-ix.turn }()
	ix.disconnect()
	ix.tree.close()
}

// Update takes in what was written, as every other call does first. If ctx
// ends, most of what was read so far is kept.
func (ix *Index) Update(ctx context.Context) error {
	return ix.use(ctx, nil, func() error { return nil })
}

// use brings the index up to date and calls read, twice if the file proves damaged.
func (ix *Index) use(ctx context.Context, progress Progress, read func() error) error {
	if progress == nil {
		progress = func(int64, int64) {}
	}
	release, err := ix.acquire(ctx, progress)
	if err != nil {
		return err
	}
	defer release()
	err = ix.attempt(ctx, progress, read)
	if !damaged(err) {
		return err
	}
	ix.Log.Info("the search index is built anew", "cause", err)
	for _, path := range []string{ix.Path + "-journal", ix.Path} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return ix.attempt(ctx, progress, read)
}

// acquire waits for this process's other calls and then for other processes.
// It reports meanwhile, since one of them may be building the whole index.
func (ix *Index) acquire(ctx context.Context, progress Progress) (release func(), err error) {
	report := time.NewTicker(reportEvery)
	defer report.Stop()
	for turn, retry := ix.turn, (<-chan time.Time)(nil); err == nil; {
		select {
		case <-report.C:
			progress(0, 0)
			continue
		case <-ctx.Done():
			if turn != nil {
				return nil, ctx.Err()
			}
			err = ctx.Err()
			continue
		case turn <- struct{}{}:
			turn = nil
		case <-retry:
		}
		var locked bool
		if err = os.MkdirAll(filepath.Dir(ix.Path), 0o700); err == nil {
			locked, err = ix.lock.TryLock()
		}
		if locked {
			return func() {
				_ = ix.lock.Unlock() // Closing the file lets go of it in any case.
				<-ix.turn
			}, nil
		}
		retry = time.After(lockRetry)
	}
	<-ix.turn
	return nil, err
}

func (ix *Index) attempt(ctx context.Context, progress Progress, read func() error) (err error) {
	defer func() {
		if err != nil {
			ix.disconnect() // The table may be ahead of the file.
		}
	}()
	looked := make(chan bool, 1)
	go func() { looked <- ix.tree.look() }()
	err = ix.connect()
	if changed := <-looked; changed {
		ix.behind = true
	}
	if err != nil {
		return err
	}
	if ix.behind {
		if err := ix.update(ctx, progress); err != nil {
			return err
		}
	}
	// What was taken in is committed first, so that a search which is given up does not lose it.
	if err := ix.db.exec("COMMIT"); err != nil {
		return err
	}
	if err := ix.shed(); err != nil {
		return err
	}
	if err := ix.db.exec("BEGIN"); err != nil {
		return err
	}
	if err := read(); err != nil {
		return err
	}
	return ix.db.exec("COMMIT")
}

// connect begins a transaction, and loads the table if another process has changed it.
func (ix *Index) connect() (err error) {
	if now, err := os.Stat(ix.Path); ix.db != nil && (err != nil || !os.SameFile(now, ix.db.file)) {
		ix.disconnect()
	}
	if ix.db == nil {
		if ix.db, err = openDatabase(ix.Path); err != nil {
			return err
		}
	}
	if err := ix.db.exec("BEGIN"); err != nil {
		return err
	}
	version, err := ix.db.number("PRAGMA data_version")
	if err != nil || ix.table != nil && version == ix.version {
		return err
	}
	ix.version, ix.behind = version, true
	ix.table, err = loadTable(ix.db)
	return err
}

// shed opens the file anew after many changes, since SQLite gives memory back
// only when a connection closes. The lock is held, so the table stays true.
func (ix *Index) shed() (err error) {
	if ix.db.conn.TotalChanges() < manyChanges {
		return nil
	}
	ix.db.close()
	if ix.db, err = openDatabase(ix.Path); err == nil {
		ix.version, err = ix.db.number("PRAGMA data_version")
	}
	return err
}

func (ix *Index) disconnect() {
	if ix.db != nil {
		ix.db.close()
	}
	ix.db, ix.table = nil, nil
}
