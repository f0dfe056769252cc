package sqlite

import (
	"context"
	"errors"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/codexsup/store"
)

var (
	errEnded  = errors.New("the transaction has ended")
	errEnough = errors.New("no more rows are wanted")
)

// tx runs the statements of one View or Update.
type tx struct {
	ctx   context.Context
	store *Store
	conn  *conn
	// err stops every later statement. After some failures SQLite rolls back
	// by itself, and what followed would be committed piece by piece.
	err error
	// cancelled is whether err is only the context's.
	cancelled bool
	// removed is whether text was removed that must leave the disk.
	removed bool
}

func (s *Store) newTx(ctx context.Context, c *conn) *tx {
	c.db.SetInterrupt(ctx)
	return &tx{ctx: ctx, store: s, conn: c}
}

// detach lets the remaining statements run even if the context ends.
func (t *tx) detach() { t.conn.db.SetInterrupt(context.Background()) }

// end rolls back what was not committed, and reports whether the connection
// can be used again.
func (t *tx) end() (sound bool) {
	t.detach()
	sound = t.err == nil || t.cancelled
	t.err = errEnded
	if !t.conn.db.GetAutocommit() && t.conn.db.Exec("ROLLBACK") != nil {
		return false
	}
	return sound
}

func (t *tx) fail(err error) error {
	t.err = t.store.explain(t.ctx, err)
	t.cancelled = errors.Is(t.err, t.ctx.Err())
	return t.err
}

// query calls row for each row that the statement yields, until it returns
// an error. errEnough ends the rows and is no failure.
func (t *tx) query(sql string, args []any, row func(*sqlite3.Stmt) error) error {
	if t.err != nil {
		return t.err
	}
	stmt, err := t.conn.prepared(sql)
	for i := 0; i < len(args) && err == nil; i++ {
		err = t.conn.bind(stmt, i+1, args[i])
	}
	if err != nil {
		return t.fail(err)
	}
	for err == nil && stmt.Step() {
		err = row(stmt)
	}
	stepped := stmt.Err()
	reset := stmt.Reset()
	_ = stmt.ClearBindings() // It frees the copy of a long message, and cannot fail.
	switch {
	case t.err != nil:
		return t.err
	case err != nil && !errors.Is(err, errEnough):
		return t.fail(err)
	case errors.Is(stepped, sqlite3.CONSTRAINT):
		// Only this statement was undone.
		return stepped
	case stepped != nil:
		return t.fail(stepped)
	case reset != nil:
		return t.fail(reset)
	}
	return nil
}

func (t *tx) exec(sql string, args ...any) error {
	return t.query(sql, args, func(*sqlite3.Stmt) error { return nil })
}

// each reads row after row into the fields of a T, and calls use with it.
func each[T any](t *tx, fields func(*T) []any, use func(T) error, sql string, args ...any) error {
	var row, zero T
	into := fields(&row)
	return t.query(sql, args, func(stmt *sqlite3.Stmt) error {
		row = zero
		for i, field := range into {
			if err := t.conn.scan(stmt, i, field); err != nil {
				return err
			}
		}
		return use(row)
	})
}

func all[T any](t *tx, fields func(*T) []any, sql string, args ...any) ([]T, error) {
	var rows []T
	keep := func(row T) error {
		rows = append(rows, row)
		return nil
	}
	if err := each(t, fields, keep, sql, args...); err != nil {
		return nil, err
	}
	return rows, nil
}

func first[T any](rows []T, err error) (T, error) {
	if len(rows) > 0 {
		return rows[0], nil
	}
	if err == nil {
		err = store.ErrNotFound
	}
	var zero T
	return zero, err
}

func scalar[T any](t *tx, sql string, args ...any) (T, error) {
	return first(all(t, itself[T], sql, args...))
}

func itself[T any](v *T) []any { return []any{v} }
