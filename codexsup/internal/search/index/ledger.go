package index

import (
	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/said"
)

// ledger is what is kept of a rollout beside its text, and read only when it is needed.
type ledger struct {
	said.Ledger
	// Tail is a hash of the bytes before Offset, and Passages counts those stored.
	Tail     uint64
	Passages int
}

func decodeLedger(data []byte) (*ledger, error) {
	l := new(ledger)
	if jsonx.Unmarshal(data, l) != nil {
		return nil, errDamaged
	}
	return l, nil
}

func (db *database) ledger(id int64) (l *ledger, err error) {
	err = db.first(`SELECT ledger FROM ledgers WHERE id = ?`, func(row *sqlite3.Stmt) (err error) {
		l, err = decodeLedger(row.ColumnRawBlob(0))
		return err
	}, id)
	return l, err
}
