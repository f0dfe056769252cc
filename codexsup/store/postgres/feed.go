package postgres

import (
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	listen = "LISTEN codexsup"
	notify = "pg_notify('codexsup', '')"
)

func (t *tx) Position() (int64, error) {
	err := t.load("")
	return t.state.position, err
}

func (t *tx) Changes(after int64) ([]string, error) {
	if err := t.writeFeed(); err != nil {
		return nil, err
	}
	return all(t, asText, "SELECT chat FROM codexsup_changes WHERE position > $1 ORDER BY position", after)
}

// touch moves a Chat to the end of the feed.
func (t *tx) touch(key string) {
	if t.touched == nil {
		t.touched = map[string]int64{}
	}
	t.state.position++
	t.touched[key] = t.state.position
}

// write runs a statement, and touches the Chat if that changed any row.
func (t *tx) write(key, sql string, args ...any) (changed bool, err error) {
	if changed, err = t.exec(sql, args...); changed {
		t.touch(key)
	}
	return changed, err
}

func (t *tx) writeFeed() error {
	const upsert = "INSERT INTO codexsup_changes VALUES ($1, $2) ON CONFLICT (chat) DO UPDATE SET position = $2"
	for key, position := range t.touched {
		if _, err := t.exec(upsert, text(key), position); err != nil {
			return err
		}
	}
	clear(t.touched)
	return t.err
}

// feed is the one connection on which all of a Store's watchers listen.
type feed struct {
	config *pgx.ConnConfig
	bell   syncx.Bell

	mu      sync.Mutex
	started bool
}

// Watch implements [store.Store].
func (s *Store) Watch(ctx context.Context) (<-chan struct{}, error) {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	if s.life.Err() != nil {
		return nil, errClosed
	}
	woken := s.feed.bell.Listen(ctx)
	if !s.feed.started {
		s.feed.started = true
		s.workers.Go(func() {
			for s.feed.relay(s.life); syncx.Sleep(s.life, beatEvery) == nil; {
				s.feed.relay(s.life)
			}
		})
	}
	return woken, nil
}

// relay rings for each notification, until its connection fails.
func (f *feed) relay(life context.Context) {
	conn, err := pgx.ConnectConfig(life, f.config)
	if err != nil {
		return
	}
	defer hangUp(conn)
	if within(life, func(ctx context.Context) error { _, err := conn.Exec(ctx, listen); return err }) != nil {
		return
	}
	// What was committed before now has not been heard.
	f.bell.Ring()
	for {
		quiet, cancel := context.WithTimeout(life, silenceLimit)
		_, err := conn.WaitForNotification(quiet)
		cancel()
		if err == nil {
			f.bell.Ring()
		} else if !errors.Is(quiet.Err(), context.DeadlineExceeded) || within(life, conn.Ping) != nil {
			return
		}
	}
}
