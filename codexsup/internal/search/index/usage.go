package index

import (
	"cmp"
	"context"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/said"
)

// Usage sums the tokens of every rollout: archived threads, children and
// reverted turns too, since those were paid for. The rows are in no order.
func (ix *Index) Usage(ctx context.Context, q api.UsageQuery, scope Scope) (rows []api.UsageRow, err error) {
	err = ix.use(ctx, nil, func() error {
		sums := map[string]*said.Tokens{}
		err := ix.eachSpend(q.Since, func(f *file, s said.Spend) {
			var key string
			switch q.By {
			case api.ByProject:
				key = cmp.Or(ix.table.current(f.thread), f).Cwd
			case api.ByModel:
				key = s.Model
			case api.ByThread:
				key = f.thread
			default:
				key = time.Unix(s.Quarter*said.QuarterHour, 0).Format(time.DateOnly)
			}
			if key = cmp.Or(key, "unknown"); sums[key] == nil {
				sums[key] = new(said.Tokens)
			}
			sums[key].Add(s.Tokens)
		})
		rows = make([]api.UsageRow, 0, len(sums))
		for key, sum := range sums {
			row := api.UsageRow{Key: key, Input: sum[0], Cached: sum[1], Output: sum[2]}
			if thread := ix.table.current(key); q.By == api.ByThread && scope.shows(thread, !q.CatalogOnly) && err == nil {
				if row.Name = cmp.Or(scope.Chats[key], thread.title); row.Name == "" {
					_, row.Name, err = ix.table.beginning(thread, func(f *file) (*ledger, error) { return ix.db.ledger(f.id) })
				}
			}
			rows = append(rows, row)
		}
		return err
	})
	return rows, err
}

// eachSpend visits each use once. A legacy fork copies its parent's reports,
// so of the copies of a turn only the fullest counts, and of those the oldest.
func (ix *Index) eachSpend(since int64, visit func(*file, said.Spend)) error {
	type copyOf struct {
		file  *file
		spent []said.Spend
		sum   int64
	}
	give := func(c copyOf) {
		for _, s := range c.spent {
			if (s.Quarter+1)*said.QuarterHour > since {
				visit(c.file, s)
			}
		}
	}
	forked := map[string]bool{}
	for f := range ix.table.files() {
		if f.Parent != "" {
			forked[ix.table.family(f)] = true
		}
	}
	fullest := map[[2]string]copyOf{}
	var errDecode error
	err := ix.db.each(`SELECT id, ledger FROM ledgers`, func(row *sqlite3.Stmt) bool {
		f := ix.table.file(row.ColumnInt64(0))
		if f == nil {
			errDecode = errDamaged
			return false
		}
		family := ix.table.family(f)
		if f.modified/int64(time.Second) < since && f.Used < since && !forked[family] {
			return true
		}
		var l *ledger
		if l, errDecode = decodeLedger(row.ColumnRawBlob(1)); errDecode != nil {
			return false
		}
		for t := range l.Turns() {
			c := copyOf{file: f, spent: t.Spent}
			// An import or a rescue keeps the turns' ids, and names no parent.
			unique := t.Alike == "" && len(t.ID) == uuidLength
			if !unique && !forked[family] {
				give(c)
				continue
			}
			for _, s := range t.Spent {
				c.sum += s.Tokens.Sum()
			}
			name := [2]string{family, cmp.Or(t.Alike, t.ID)}
			if unique {
				name[0] = ""
			}
			if other, twice := fullest[name]; !twice || c.sum > other.sum || c.sum == other.sum && f.isOlder(other.file) {
				fullest[name] = c
			}
		}
		return true
	})
	for _, c := range fullest {
		give(c)
	}
	return cmp.Or(err, errDecode)
}

const uuidLength = 36
