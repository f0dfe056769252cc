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

// encode packs the turns, which may be a hundred thousand, and leaves the rest to JSON.
func (l *ledger) encode() ([]byte, error) {
	const turnSize = 72
	state, err := jsonx.Sparse(l)
	w := make(packed.Writer, 0, len(state)+turnSize*(1+len(l.Turns)))
	w.Text(string(state))
	w.Int(int64(len(l.Turns)))
	for _, t := range l.Turns {
		w.Text(t.ID)
		w.Text(t.Alike)
		w.Int(t.Start, int64(len(t.Spent)))
		for _, s := range t.Spent {
			w.Text(s.Model)
			w.Int(s.Quarter, s.Tokens[0], s.Tokens[1], s.Tokens[2])
		}
	}
	return w, err
}

func decodeLedger(r packed.Reader) (*ledger, error) {
	l := new(ledger)
	if jsonx.Unmarshal(r.Bytes(), l) != nil {
		return nil, errDamaged
	}
	l.Turns = make([]said.Turn, r.Count())
	for i := range l.Turns {
		l.Turns[i] = said.Turn{ID: string(r.Bytes()), Alike: string(r.Bytes()), Start: r.Int(), Spent: make([]said.Spend, r.Count())}
		for k := range l.Turns[i].Spent {
			l.Turns[i].Spent[k] = said.Spend{Model: string(r.Bytes()), Quarter: r.Int(), Tokens: said.Tokens{r.Int(), r.Int(), r.Int()}}
		}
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
