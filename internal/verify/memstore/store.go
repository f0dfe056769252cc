package memstore

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// Store is a [store.Store] in memory.
type Store struct {
	writing chan struct{}
	// committed is replaced and never changed, so a View needs no lock.
	committed atomic.Pointer[snapshot]
	owners    atomic.Int64
	live      sync.Map
	bell      syncx.Bell
}

var _ store.Store = (*Store)(nil)

// New returns an empty store.
func New() *Store {
	s := &Store{writing: make(chan struct{}, 1)}
	s.committed.Store(emptySnapshot())
	return s
}

// View implements [store.Store].
func (s *Store) View(ctx context.Context, read func(store.Reader) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return read(s.committed.Load())
}

// Update implements [store.Store].
func (s *Store) Update(ctx context.Context, change func(store.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case s.writing <- struct{}{}:
	}
	defer func() { <-s.writing }()
	draft := s.committed.Load().clone()
	if err := change(draft); err != nil {
		return err
	}
	if before := s.committed.Swap(draft); before.writes != draft.writes {
		s.bell.Ring()
	}
	return nil
}

// NewOwner implements [store.Store].
func (s *Store) NewOwner() (owner string, release func(), err error) {
	owner = "owner-" + strconv.FormatInt(s.owners.Add(1), 10)
	s.live.Store(owner, struct{}{})
	return owner, func() {
		s.live.Delete(owner)
		s.bell.Ring()
	}, nil
}

// Alive implements [store.Store].
func (s *Store) Alive(owner string) bool {
	_, ok := s.live.Load(owner)
	return ok
}

// Watch implements [store.Store].
func (s *Store) Watch(ctx context.Context) (<-chan struct{}, error) { return s.bell.Listen(ctx), nil }

// Close does nothing, so that the store outlives a Supervisor as a disk does.
func (s *Store) Close() error { return nil }
