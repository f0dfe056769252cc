package postgres

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/codexsup/go-sdk/internal/syncx"
)

// A process gives its owners up after beatEvery and answerLimit, which is
// before the server frees them after silenceLimit.
const (
	beatEvery    = time.Second
	answerLimit  = 4 * time.Second
	silenceLimit = 7 * time.Second
)

const ownerPrefix = "pg-"

var errClosed = errors.New("the store is closed")

// owners holds one advisory lock for each owner, all in one session.
type owners struct {
	config *pgx.ConnConfig

	mu   sync.Mutex
	conn *pgx.Conn
	// held is true for the keys that conn has locked. It is false for those that
	// an earlier session had, which the server may not have freed yet.
	held   map[int64]bool
	closed bool
}

func within(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	return call(ctx)
}

func hangUp(conn *pgx.Conn) { _ = within(context.Background(), conn.Close) }

// ask runs a query with a yes or no for its answer. Any failure ends the session.
func (o *owners) ask(sql string, args ...any) (yes bool, err error) {
	if o.closed {
		return false, errClosed
	}
	err = within(context.Background(), func(ctx context.Context) (err error) {
		if o.conn == nil {
			if o.conn, err = pgx.ConnectConfig(ctx, o.config); err != nil {
				return err
			}
		}
		return o.conn.QueryRow(ctx, sql, args...).Scan(&yes)
	})
	if err != nil {
		o.endSession()
	}
	return yes, err
}

func (o *owners) endSession() {
	if o.conn != nil {
		hangUp(o.conn)
		o.conn = nil
	}
	for key := range o.held {
		o.held[key] = false
	}
}

// NewOwner implements [store.Store].
func (s *Store) NewOwner() (owner string, release func(), err error) {
	o := &s.owners
	o.mu.Lock()
	defer o.mu.Unlock()
	var key int64
	for locked := false; !locked; {
		key = rand.Int64()
		// A session that the server has ended since its last beat deserves a new one.
		old := o.conn != nil
		if locked, err = o.ask("SELECT pg_try_advisory_lock($1)", key); err != nil && !old {
			return "", nil, s.explain(context.Background(), err)
		}
	}
	if o.held == nil {
		o.held = map[int64]bool{}
	}
	o.held[key] = true
	return ownerPrefix + strconv.FormatInt(key, 36), func() { o.release(key) }, nil
}

func (o *owners) release(key int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.held[key] {
		_, _ = o.ask("SELECT pg_advisory_unlock($1) AND "+notify+" IS NOT NULL", key) // A failure frees it too.
	}
	delete(o.held, key)
}

// Alive implements [store.Store]. It asks the server even about this Store's own.
func (s *Store) Alive(owner string) bool {
	digits, ours := strings.CutPrefix(owner, ownerPrefix)
	key, err := strconv.ParseInt(digits, 36, 64)
	if !ours || err != nil {
		return false
	}
	o := &s.owners
	o.mu.Lock()
	defer o.mu.Unlock()
	if held, own := o.held[key]; own {
		if held {
			held, _ = o.ask("SELECT true")
		}
		return held
	}
	// Probes take a shared lock, so one never mistakes another for the owner.
	free, _ := o.ask("SELECT pg_try_advisory_xact_lock_shared($1)", key)
	return !free
}

// beat keeps the session from timing out, and finds out when it is lost.
func (o *owners) beat(life context.Context) {
	for syncx.Sleep(life, beatEvery) == nil {
		o.mu.Lock()
		if o.conn != nil {
			_, _ = o.ask("SELECT true")
		}
		o.mu.Unlock()
	}
}

// forfeit makes every present owner dead.
func (o *owners) forfeit() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.endSession()
}

func (o *owners) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.endSession()
}
