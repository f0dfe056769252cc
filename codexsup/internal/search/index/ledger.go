package index

import (
	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// ledger is what is kept of a rollout beside its text: its turns, and all that
// is needed to go on reading where the last reading ended.
type ledger struct {
	// Offset is where the next line starts, and Tail a hash of the bytes before it.
	Offset int64
	Tail   uint64
	// Lines and Passages are counted up to there.
	Lines, Passages int

	Paginated bool
	// Created is the Unix second of the header.
	Created int64
	Turns   []turn
	// Open is true while the last turn has begun by an event and not ended.
	Open bool
	// Copied is when the last turn began, if a fork copied it with a new time.
	Copied int64
	// Opening is the first line of the first prompt.
	Opening string

	Model string
	// Total is what the thread had used at the last count, inherited use included.
	Total tokens
	// Answered is true once the model has said or done something in this file.
	Answered bool
}

// turn has short names in JSON, since there are many.
type turn struct {
	ID string `json:"i"`
	// Start is the offset of its first record.
	Start int64 `json:"s"`
	// Alike is set where the id is only a line's number, and so differs in a fork's copy.
	Alike string  `json:"a"`
	Spent []spend `json:"t"`
}

// spend is the tokens of one model in one quarter of an hour, which is as fine as time zones are.
type spend struct {
	Quarter int64  `json:"q"`
	Model   string `json:"m"`
	Tokens  tokens `json:"t"`
}

const quarterHour = 15 * 60

// tokens is the input, the cached part of it, and the output.
type tokens [3]int64

func (t *tokens) add(more tokens) {
	for i := range t {
		t[i] += more[i]
	}
}

func (t tokens) sum() int64 { return t[0] + t[2] }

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
