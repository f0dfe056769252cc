package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/codexsup/go-sdk/codexsup/store"
)

// Backup writes all that a store of any kind holds to a new file, which only
// its owner can read. The store may be in use. The file appears whole or not at all.
func Backup(ctx context.Context, from store.Store, file string) error {
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s: %w", file, fs.ErrExist)
	}
	dir, err := os.MkdirTemp(filepath.Dir(file), ".codexsup-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	draft, err := Open(ctx, dir)
	if err != nil {
		return err
	}
	if err := errors.Join(store.Copy(ctx, draft, from, nil), draft.Close()); err != nil {
		return err
	}
	// Closing folds the log into the file, and does not tell of a full disk.
	if hasLog(draft.path) {
		return fmt.Errorf("cannot write all of %s; check that its disk has room for twice the store", file)
	}
	return os.Rename(draft.path, file)
}

// Restore is [store.Copy] from a file that Backup wrote, which is left as it is.
// The file may also be the chats.db of a state folder, even one in use.
func Restore(ctx context.Context, to store.Store, file string, check func(store.Reader) error) (err error) {
	if _, err := os.Stat(file); err != nil {
		return err
	}
	dir := filepath.Dir(file)
	if filepath.Base(file) != fileName || !hasLog(file) {
		if dir, err = os.MkdirTemp("", "codexsup-restore-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if err := copyFile(filepath.Join(dir, fileName), file); err != nil {
			return err
		}
	}
	from, err := Open(ctx, dir)
	if err == nil {
		defer from.Close()
		err = from.Check(ctx)
	}
	if errors.Is(err, store.ErrDamaged) {
		return fmt.Errorf("%w: %s is not a whole backup, so nothing was restored", store.ErrDamaged, file)
	} else if err != nil {
		return err
	}
	return store.Copy(ctx, to, from, check)
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
