package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

var errEnded = errors.New("the transaction has ended")

// tx runs the statements of one View or Update.
type tx struct {
	ctx   context.Context
	store *Store
	db    pgx.Tx
	// err stops every later statement, and the commit.
	err error

	// state is the one row of codexsup_state, which the commit writes back.
	state *counters
	// touched has the keys whose new positions in the feed are not written yet.
	touched map[string]int64
	wrote   bool
}

type counters struct{ revision, position, lastID int64 }

// record is a column that holds a struct as JSON. It is scanned before the
// columns that hold single members of the same struct.
type record struct{ of any }

func (r record) BytesValue() ([]byte, error) { return jsonx.Sparse(r.of) }

func (r record) ScanBytes(data []byte) error {
	if err := jsonx.Unmarshal(data, r.of); err != nil {
		return fmt.Errorf("%w: a record cannot be read: %w", store.ErrDamaged, err)
	}
	return nil
}

// text is a string in a bytea column.
type text string

func (t text) BytesValue() ([]byte, error) { return []byte(t), nil }

func (t *text) ScanBytes(data []byte) error {
	*t = text(data)
	return nil
}

func (t *tx) run(statement func(context.Context) error) error {
	if t.err == nil {
		ctx, cancel := context.WithTimeout(t.ctx, statementLimit)
		defer cancel()
		if err := statement(ctx); err != nil {
			t.err = t.store.explain(t.ctx, err)
		}
	}
	return t.err
}

// exec reports whether the statement changed any row.
func (t *tx) exec(sql string, args ...any) (changed bool, err error) {
	err = t.run(func(ctx context.Context) error {
		tag, err := t.db.Exec(ctx, sql, args...)
		changed = tag.RowsAffected() > 0
		return err
	})
	t.wrote = t.wrote || changed
	return changed, err
}

// all reads every row into the fields of a T.
func all[T any](t *tx, fields func(*T) []any, sql string, args ...any) (items []T, err error) {
	err = t.run(func(ctx context.Context) error {
		rows, _ := t.db.Query(ctx, sql, args...) // The rows repeat its error.
		items, err = pgx.AppendRows(items, rows, func(row pgx.CollectableRow) (item T, err error) {
			err = row.Scan(fields(&item)...)
			return item, err
		})
		return err
	})
	return items, err
}

func one[T any](t *tx, fields func(*T) []any, sql string, args ...any) (item T, err error) {
	items, err := all(t, fields, sql, args...)
	if err == nil && len(items) == 0 {
		err = store.ErrNotFound
	}
	if err != nil {
		return item, err
	}
	return items[0], nil
}

func itself[T any](v *T) []any { return []any{v} }

func asText(s *string) []any { return []any{(*text)(s)} }

// load reads the counters, unless it has.
func (t *tx) load(lock string) error {
	if t.state != nil {
		return t.err
	}
	t.state = &counters{}
	return t.run(func(ctx context.Context) error {
		var format int
		row := t.db.QueryRow(ctx, "SELECT format, revision, position, last_id FROM codexsup_state"+lock)
		if err := row.Scan(&format, &t.state.revision, &t.state.position, &t.state.lastID); err != nil {
			return err
		}
		return checkFormat(format)
	})
}

func (t *tx) commit() error {
	if err := t.writeFeed(); err != nil || !t.wrote {
		return err
	}
	const save = "UPDATE codexsup_state SET revision = $1, position = $2, last_id = $3 RETURNING " + notify
	if _, err := t.exec(save, t.state.revision, t.state.position, t.state.lastID); err != nil {
		return err
	}
	err := t.run(t.db.Commit)
	if err != nil {
		// Nobody here may act on a guess at the outcome.
		t.store.owners.forfeit()
	}
	return err
}

// end rolls back what was not committed. A failure closes the connection, which does the same.
func (t *tx) end() {
	t.err = errEnded
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	_ = t.db.Rollback(ctx)
}
