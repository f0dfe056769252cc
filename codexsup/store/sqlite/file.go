package sqlite

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
)

const pageSize = 4096

// create makes the file unless there is one. It appears whole or not at all,
// so an empty file is always damage and never another process's first open.
func create(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	unlock, err := lockFile(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if hasLog(path) {
		return damage("the file is gone, but its log is still there")
	}
	draft := path + ".new"
	defer os.Remove(draft)
	if err := writeSchema(draft); err != nil {
		return err
	}
	// SQLite syncs the folder before its first commit, which settles the name.
	return os.Rename(draft, path)
}

// lockFile lets one process at a time make or upgrade the file.
func lockFile(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

func writeSchema(path string) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	err = db.Exec("PRAGMA journal_mode=MEMORY; PRAGMA synchronous=FULL; BEGIN;" + schema + "COMMIT; PRAGMA journal_mode=WAL")
	return errors.Join(err, db.Close())
}

// inspect finds the damage that SQLite would take for a new or shorter
// database, and makes the log files before SQLite does so with a wider mode.
func inspect(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Size() == 0:
		return damage("the file is empty")
	case info.Size() < pageSize, info.Size()%pageSize != 0 && !hasLog(path):
		// With a log, part of a page may be a checkpoint that a full disk cut short.
		return damage("the file is cut short or is not a database")
	}
	// An index that exists is not opened: closing it could drop SQLite's locks.
	if index, err := os.OpenFile(path+"-shm", os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = index.Close()
	}
	// SQLite would not say why it cannot open the log.
	log, err := os.OpenFile(path+"-wal", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	return log.Close()
}

// looksShort reports whether the file has fewer pages than its header counts.
// SQLite overlooks that while there is a log. It is damage unless a checkpoint
// is under way or was cut short, which only a full check can tell.
func looksShort(path string) bool {
	const pageCountAt = 28
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	var count [4]byte
	if _, err = file.ReadAt(count[:], pageCountAt); err == nil {
		_, err = file.ReadAt(count[:1], int64(binary.BigEndian.Uint32(count[:]))*pageSize-1)
	}
	return err != nil
}

func hasLog(path string) bool {
	info, err := os.Stat(path + "-wal")
	return err == nil && info.Size() > 0
}
