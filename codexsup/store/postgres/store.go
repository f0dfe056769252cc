package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/codexsup/go-sdk/codexsup/store"
)

const (
	// maxViews bounds the connections, since each View under way has its own.
	maxViews = 8
	// statementLimit ends the wait on a link that has gone silent.
	statementLimit = 30 * time.Second
)

// Store is a [store.Store] in a PostgreSQL database.
type Store struct {
	// address names the database, and has no password.
	address string
	// Views have a pool apart, so that none waits for a writer.
	views, writer *pgxpool.Pool
	owners        owners
	feed          feed

	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// Open connects to the database at a postgres:// URL, and makes the tables if
// there are none. It returns [store.ErrNewer] for a format that it cannot use.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own error may quote the password.
		return nil, errors.New("the store's URL cannot be read, or names a file that cannot; it must look like postgres://USER:PASSWORD@HOST/DATABASE")
	}
	each := config.ConnConfig
	if each.ConnectTimeout == 0 {
		each.ConnectTimeout = answerLimit
	}
	each.RuntimeParams["application_name"] = "codexsup"
	each.RuntimeParams["synchronous_commit"] = "on"
	config.PingTimeout = answerLimit

	s := &Store{address: net.JoinHostPort(each.Host, strconv.Itoa(int(each.Port))) + "/" + each.Database}
	s.life, s.stop = context.WithCancel(context.Background())
	s.owners.config, s.feed.config = each.Copy(), each.Copy()
	s.owners.config.RuntimeParams["idle_session_timeout"] = milliseconds(silenceLimit)
	writing := config.Copy()
	// A writer that was cut off must not keep the others out.
	writing.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = milliseconds(silenceLimit)
	config.MaxConns, writing.MaxConns = maxViews, 1
	if s.views, err = pgxpool.NewWithConfig(s.life, config); err != nil {
		return nil, s.explain(ctx, err)
	}
	if s.writer, err = pgxpool.NewWithConfig(s.life, writing); err != nil {
		s.views.Close()
		return nil, s.explain(ctx, err)
	}
	err = pgx.BeginTxFunc(ctx, s.writer, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(db pgx.Tx) error { return setUp(ctx, db) })
	if err != nil {
		return nil, errors.Join(s.explain(ctx, err), s.Close())
	}
	s.workers.Go(func() { s.owners.beat(s.life) })
	return s, nil
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

// View implements [store.Store].
func (s *Store) View(ctx context.Context, read func(store.Reader) error) error {
	return s.transact(ctx, s.views, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(t *tx) error { return read(t) })
}

// Update implements [store.Store]. Once change has begun, ctx no longer stops
// it. If the link breaks during the commit, the changes may have been made
// despite the error, and this Store's owners are dead.
func (s *Store) Update(ctx context.Context, change func(store.Tx) error) error {
	return s.transact(ctx, s.writer, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(t *tx) error {
		// The lock on this row is what serializes writers.
		if err := t.load(" FOR UPDATE"); err != nil {
			return err
		}
		t.ctx = context.WithoutCancel(ctx)
		if err := change(t); err != nil {
			return err
		}
		return t.commit()
	})
}

func (s *Store) transact(ctx context.Context, pool *pgxpool.Pool, opts pgx.TxOptions, run func(*tx) error) error {
	waiting, cancel := context.WithTimeout(ctx, statementLimit)
	defer cancel()
	db, err := pool.BeginTx(waiting, opts)
	if err != nil {
		return s.explain(ctx, err)
	}
	t := &tx{ctx: ctx, store: s, db: db}
	defer t.end()
	return run(t)
}

// Close waits for the transactions under way. Its owners die with it.
func (s *Store) Close() error {
	s.feed.mu.Lock()
	s.stop()
	s.feed.mu.Unlock()
	s.workers.Wait()
	s.views.Close()
	s.writer.Close()
	s.owners.close()
	return nil
}

func (s *Store) explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, store.ErrNewer), errors.Is(err, store.ErrDamaged):
		return fmt.Errorf("%s: %w", s.address, err)
	}
	// The cause is not wrapped: a time-out of ours must not read as the caller's.
	return fmt.Errorf("cannot use the store in PostgreSQL at %s: %v; check that server and the store's URL", s.address, err)
}
