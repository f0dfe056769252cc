package index

import (
	"cmp"
	"slices"

	"github.com/ncruces/go-sqlite3"
)

// It is quicker to rewrite all terms than to pick out those of more than one block in rewriteShare.
const rewriteShare = 200

// drop takes rollouts out of the index, and leaves no word of them in its file.
func (ix *Index) drop(files ...*file) error {
	if len(files) == 0 {
		return nil
	}
	slices.SortFunc(files, func(a, b *file) int { return cmp.Compare(a.id, b.id) })
	all, err := ix.db.number(`SELECT count(*) FROM blocks`)
	if err != nil {
		return err
	}
	var leaving int64
	for _, f := range files {
		if err := ix.db.first(`SELECT count(*) FROM blocks WHERE id >= ? AND id < ?`, func(row *sqlite3.Stmt) error {
			leaving += row.ColumnInt64(0)
			return nil
		}, blockID(f.id, 0), blockID(f.id+1, 0)); err != nil {
			return err
		}
	}
	rewrite := leaving*rewriteShare > all
	if rewrite {
		if err := ix.db.exec(`INSERT INTO terms (terms, rank) VALUES ('secure-delete', 0)`); err != nil {
			return err
		}
	}
	for _, f := range files {
		if err := ix.db.removePassages(f.id); err != nil {
			return err
		}
	}
	for _, f := range files {
		ix.table.remove(f)
		if err := cmp.Or(ix.db.setTitle(f, ""), ix.db.exec(`DELETE FROM rollouts WHERE id = ?`, f.id), ix.db.exec(`DELETE FROM ledgers WHERE id = ?`, f.id)); err != nil {
			return err
		}
	}
	if rewrite {
		if err := ix.db.conn.Exec(`INSERT INTO terms (terms) VALUES ('optimize'); INSERT INTO terms (terms, rank) VALUES ('secure-delete', 1)`); err != nil {
			return err
		}
	}
	return ix.db.doubtTitles()
}

func (db *database) removePassages(id int64) error {
	var (
		b         block
		passages  []byte
		errRemove error
	)
	first, end := blockID(id, 0), blockID(id+1, 0)
	err := db.each(`SELECT id, passages FROM blocks WHERE id >= ? AND id < ? ORDER BY id`, func(row *sqlite3.Stmt) bool {
		b.id = row.ColumnInt64(0)
		if passages, errRemove = unpack(passages, row.ColumnRawBlob(1)); errRemove == nil {
			b.analyze(passages)
			errRemove = db.putTerms(&b, removeTerms)
		}
		return errRemove == nil
	}, first, end)
	return cmp.Or(err, errRemove, db.exec(`DELETE FROM blocks WHERE id >= ? AND id < ?`, first, end))
}
