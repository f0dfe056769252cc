package index

import (
	"cmp"
	"fmt"

	"github.com/codexsup/go-sdk/codexsup/internal/search/words"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/said"
)

// titlesFact is the stamp of the file of titles when they were last taken from it.
const titlesFact = "titles"

// doubtTitles has them read again, since a thread's title may be there before its rollout.
func (db *database) doubtTitles() error {
	return db.exec(`DELETE FROM facts WHERE name = ?`, titlesFact)
}

func (ix *Index) updateTitles() error {
	now := fmt.Sprint(ix.tree.names)
	if was, err := ix.db.fact(titlesFact); err != nil || was == now {
		return err
	}
	titles, err := catalog.Titles(ix.Home)
	if err != nil {
		return err
	}
	for f := range ix.table.files() {
		title := ""
		if ix.table.isCurrent(f) {
			title = titles[f.thread]
		}
		if title == f.title {
			continue
		}
		if err := cmp.Or(ix.db.setTitle(f, title), ix.db.exec(`UPDATE rollouts SET title = ? WHERE id = ?`, title, f.id)); err != nil {
			return err
		}
	}
	return ix.db.exec(`REPLACE INTO facts VALUES (?, ?)`, titlesFact, now)
}

// setTitle changes the file's title and its terms.
func (db *database) setTitle(f *file, title string) error {
	put := func(sql, title string) error {
		if title == "" {
			return nil
		}
		terms, length := words.AppendTerms(nil, []byte(title))
		return db.exec(sql, int64(newKey(f.id, 0, said.Title, length)), terms)
	}
	was := f.title
	f.title = title
	return cmp.Or(put(removeTerms, was), put(addTerms, title))
}
