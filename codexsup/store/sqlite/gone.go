package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/codexsup/go-sdk/codexsup/store"
)

// identify returns what tells a file from a later one at the same path.
func identify(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil {
		os.SameFile(info, info) // Windows looks the file up at the first comparison.
	}
	return info, err
}

// stillThere fails for good once path names another file or none. SQLite would
// go on with the file that it has open, which no restart finds.
func (s *Store) stillThere(path string, opened fs.FileInfo) error {
	now, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), err == nil && !os.SameFile(now, opened):
		s.gone.Store(true)
	case err != nil:
		return s.explain(context.Background(), err)
	}
	if s.gone.Load() {
		return fmt.Errorf("%w: %s or its -wal file was deleted, moved or replaced while it was in use; "+
			"put the folder back if you want its Chats, then restart this program", store.ErrGone, s.path)
	}
	return nil
}

func (t *tx) checkFiles() error {
	err := t.store.stillThere(t.store.path, t.store.file)
	if err == nil {
		err = t.store.stillThere(t.store.path+"-wal", t.conn.log)
	}
	t.err = err
	return err
}
