package sqlite

import (
	"context"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/codexsup/store"
)

var errEnded = errors.New("the transaction has ended")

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

// query calls row for each row that the statement yields.
func (t *tx) query(sql string, args []any, row func(*sqlite3.Stmt)) error {
	if t.err != nil {
		return t.err
	}
	stmt, err := t.conn.prepared(sql)
	for i := 0; i < len(args) && err == nil; i++ {
		err = bind(stmt, i+1, args[i])
	}
	if err != nil {
		return t.fail(err)
	}
	for stmt.Step() {
		row(stmt)
	}
	stepped := stmt.Err()
	reset := stmt.Reset()
	_ = stmt.ClearBindings() // It frees the copy of a long message, and cannot fail.
	switch {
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
	return t.query(sql, args, func(*sqlite3.Stmt) {})
}

// all reads every row into the fields of a T.
func all[T any](t *tx, fields func(*T) []any, sql string, args ...any) ([]T, error) {
	var rows []T
	var row T
	into := fields(&row)
	err := t.query(sql, args, func(stmt *sqlite3.Stmt) {
		for i, field := range into {
			scan(stmt, i, field)
		}
		rows = append(rows, row)
	})
	if err != nil {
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
	return first(all(t, func(v *T) []any { return []any{v} }, sql, args...))
}

// bind and scan take pointers, so that one list of fields serves both.
func bind(stmt *sqlite3.Stmt, i int, field any) error {
	switch v := field.(type) {
	case *string:
		return stmt.BindText(i, *v)
	case *int64:
		return stmt.BindInt64(i, *v)
	case *bool:
		return stmt.BindBool(i, *v)
	}
	panic(fmt.Sprintf("no column holds a %T", field))
}

func scan(stmt *sqlite3.Stmt, i int, field any) {
	switch v := field.(type) {
	case *string:
		*v = stmt.ColumnText(i)
	case *int64:
		*v = stmt.ColumnInt64(i)
	case *bool:
		*v = stmt.ColumnBool(i)
	default:
		panic(fmt.Sprintf("no column holds a %T", field))
	}
}
