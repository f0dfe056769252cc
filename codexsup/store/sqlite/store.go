package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
)

const fileName = "chats.db"

// maxViews bounds memory, since each View under way has its own connection.
const maxViews = 8

// Store is a [store.Store] in a folder.
type Store struct {
	path string
	// file is what path named at Open.
	file   fs.FileInfo
	owners owners
	feed   feed
	// writing and viewing are semaphores. They are apart so that a View never
	// waits for a writer.
	writing, viewing chan struct{}
	damaged, gone    atomic.Bool
	// unscrubbed is whether the log may still hold text that was removed.
	unscrubbed atomic.Bool

	mu       sync.Mutex
	idle     []*conn
	trimming *time.Timer
	closed   bool
}

var _ store.Store = (*Store)(nil)

// Open opens the store in dir, and makes it if there is none. It upgrades
// an older format, and returns [store.ErrDamaged] or [store.ErrNewer] for a
// file that it cannot use.
func Open(ctx context.Context, dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the store: %w", err)
	}
	s := &Store{
		path:    filepath.Join(dir, fileName),
		owners:  owners{dir: filepath.Join(dir, "owners")},
		writing: make(chan struct{}, 1),
		viewing: make(chan struct{}, maxViews),
	}
	if err := create(ctx, s.path); err != nil {
		return nil, s.explain(ctx, err)
	}
	if s.file, err = identify(s.path); err != nil {
		return nil, s.explain(ctx, err)
	}
	c, err := s.take(ctx)
	if err != nil {
		return nil, err
	}
	s.put(c, true)
	if looksShort(s.path) {
		if err := s.Check(ctx); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// View implements [store.Store].
func (s *Store) View(ctx context.Context, read func(store.Reader) error) error {
	return s.transact(ctx, s.viewing, "BEGIN", func(t *tx) error { return read(t) })
}

// Update implements [store.Store]. It waits for other writers for as long as
// ctx allows. Once change has begun, ctx no longer stops it.
func (s *Store) Update(ctx context.Context, change func(store.Tx) error) error {
	return s.transact(ctx, s.writing, "BEGIN IMMEDIATE", func(t *tx) error {
		t.detach()
		// A later version may have upgraded the file since it was opened.
		if err := t.checkVersion(); err != nil {
			return err
		}
		return change(t)
	})
}

// Check reads the whole file, and returns [store.ErrDamaged] if any of it is
// unsound, or [store.ErrGone].
func (s *Store) Check(ctx context.Context) error {
	return s.transact(ctx, s.viewing, "BEGIN", (*tx).check)
}

func (t *tx) check() error {
	// The connection's cache would hide what happened to the file since.
	if err := t.exec("PRAGMA shrink_memory"); err != nil {
		return err
	}
	verdict, err := scalar[string](t, "PRAGMA quick_check(1)")
	if err == nil && verdict != "ok" {
		return t.fail(damage(verdict))
	}
	return err
}

// NewOwner implements [store.Store].
func (s *Store) NewOwner() (owner string, release func(), err error) {
	owner, release, err = s.owners.add()
	if err != nil {
		return "", nil, s.explain(context.Background(), err)
	}
	return owner, release, nil
}

// Alive implements [store.Store].
func (s *Store) Alive(owner string) bool { return s.owners.alive(owner) }

// Close refuses new transactions and lets those under way finish. Owners live
// on until they are released.
func (s *Store) Close() error {
	s.mu.Lock()
	idle := s.idle
	s.idle, s.closed = nil, true
	if s.trimming != nil {
		s.trimming.Stop()
	}
	s.mu.Unlock()
	s.feed.close()
	var err error
	for _, c := range idle {
		if s.unscrubbed.Load() {
			s.scrub(c, 0)
		}
		err = errors.Join(err, c.close(!s.damaged.Load()))
	}
	return err
}

func (s *Store) transact(ctx context.Context, slots chan struct{}, begin string, run func(*tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	c, err := s.take(ctx)
	if err != nil {
		return err
	}
	t := s.newTx(ctx, c)
	defer func() { s.put(c, t.end()) }()
	if err := t.checkFiles(); err != nil {
		return err
	}
	if err := t.exec(begin); err != nil {
		return err
	}
	before := c.db.TotalChanges()
	if err := run(t); err != nil {
		return err
	}
	t.detach()
	if err := t.exec("COMMIT"); err != nil || c.db.TotalChanges() == before {
		return err
	}
	// A commit to a file that has lost its name meanwhile is not stored.
	if err := t.checkFiles(); err != nil {
		return err
	}
	s.ring()
	if t.removed {
		s.scrub(c, scrubWait)
	} else if s.unscrubbed.Load() {
		s.scrub(c, 0)
	}
	return nil
}
