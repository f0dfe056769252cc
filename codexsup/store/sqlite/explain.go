package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/codexsup/store"
)

// damage says what is wrong with the file.
type damage string

func (d damage) Error() string { return string(d) }

// explain adds the path and the next step to a failure.
func (s *Store) explain(ctx context.Context, err error) error {
	is := func(targets ...error) bool {
		for _, target := range targets {
			if errors.Is(err, target) {
				return true
			}
		}
		return false
	}
	_, damaged := errors.AsType[damage](err)
	switch {
	case damaged, is(sqlite3.CORRUPT, sqlite3.NOTADB):
		s.damaged.Store(true)
		return fmt.Errorf("%w: %s: %w; it was left as it is, so restore it from a backup, "+
			"or move it and its -wal file away to start with no Chats (Codex's threads are not affected)",
			store.ErrDamaged, s.path, err)
	case is(store.ErrNewer, store.ErrGone):
		return err
	case ctx.Err() != nil && is(ctx.Err(), sqlite3.INTERRUPT, sqlite3.BUSY):
		return ctx.Err()
	case is(sqlite3.FULL, syscall.ENOSPC, syscall.EDQUOT):
		return fmt.Errorf("cannot write to the store %s: the disk is full (%w); free some space and try again", s.path, err)
	case is(sqlite3.READONLY, fs.ErrPermission, syscall.EROFS, syscall.EBADF): // The last is a write lock on a read-only index.
		return fmt.Errorf("cannot write to the store %s: it is read-only (%w); "+
			"make its folder and files writable for this user and try again", s.path, err)
	case is(sqlite3.IOERR):
		// A quota or a limit on file size comes without its cause.
		return fmt.Errorf("cannot use the store %s: the disk is full or failing (%w); check it and try again", s.path, err)
	}
	return fmt.Errorf("cannot use the store %s: %w", s.path, err)
}
