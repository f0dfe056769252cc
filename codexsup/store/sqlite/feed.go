package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/codexsup/go-sdk/internal/filewatch"
	"github.com/codexsup/go-sdk/internal/syncx"
)

const selectPosition = "SELECT coalesce(max(position), 0) FROM changes"

func (t *tx) Position() (int64, error) { return scalar[int64](t, selectPosition) }

func (t *tx) Changes(after int64) ([]string, error) {
	return all(t, itself[string], "SELECT chat FROM changes WHERE position > ? ORDER BY position", &after)
}

// touch moves a Chat to the end of the feed.
func (t *tx) touch(key string) error {
	return t.exec("REPLACE INTO changes VALUES (("+selectPosition+") + 1, ?)", &key)
}

// write runs a statement, and touches the Chat if that changed any row.
func (t *tx) write(key, sql string, args ...any) error {
	if err := t.exec(sql, args...); err != nil || t.conn.db.Changes() == 0 {
		return err
	}
	return t.touch(key)
}

// feed watches the owners' folder, where a release removes a file and a commit
// writes to one. The log would not do: it is written before its commit shows.
type feed struct {
	bell syncx.Bell

	mu      sync.Mutex
	watcher *filewatch.Watch
	closed  bool
}

func (s *Store) bellPath() string { return filepath.Join(s.owners.dir, "commits") }

// ring tells every process of a commit. The file is made by the first to watch.
func (s *Store) ring() {
	if file, err := os.OpenFile(s.bellPath(), os.O_WRONLY, 0); err == nil {
		_, _ = file.Write([]byte{'\n'}) // The commit stands, and the next one rings again.
		_ = file.Close()
	}
}

// Watch implements [store.Store]. All of a Store's callers share one file watcher.
func (s *Store) Watch(ctx context.Context) (<-chan struct{}, error) {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	if s.feed.closed {
		return nil, s.errClosed()
	}
	if err := s.stillThere(s.path, s.file); err != nil {
		return nil, err
	}
	if s.feed.watcher == nil {
		if err := s.feed.start(s.bellPath()); err != nil {
			return nil, s.explain(ctx, err)
		}
	}
	return s.feed.bell.Listen(ctx), nil
}

func (f *feed) start(bellPath string) error {
	dir := filepath.Dir(bellPath)
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := os.WriteFile(bellPath, []byte{'\n'}, 0o600); err != nil {
		return err
	}
	watcher, err := filewatch.Start(dir, func(string) { f.bell.Ring() })
	f.watcher = watcher
	return err
}

func (f *feed) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watcher.Stop()
	f.closed = true
}
