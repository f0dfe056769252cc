package index

import (
	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/packed"
	"github.com/codexsup/go-sdk/internal/said"
)

// ledger is what is kept of a rollout beside its text, and read only when it is needed.
type ledger struct {
	said.Ledger
	// Tail is a hash of the bytes before Offset, and Passages counts those stored.
	Tail     uint64
	Passages int
}

func (l *ledger) encode() ([]byte, error) {
	state, err := jsonx.Sparse(l)
	var w packed.Writer
	w.Text(string(state))
	return append(w, l.Past...), err
}

func decodeLedger(r packed.Reader) (*ledger, error) {
	l := new(ledger)
	if jsonx.Unmarshal(r.Bytes(), l) != nil {
		return nil, errDamaged
	}
	l.Past = append(l.Past, r...)
	return l, nil
}

func (db *database) ledger(id int64) (l *ledger, err error) {
	err = db.first(`SELECT ledger FROM ledgers WHERE id = ?`, func(row *sqlite3.Stmt) (err error) {
		l, err = decodeLedger(row.ColumnRawBlob(0))
		return err
	}, id)
	return l, err
}
