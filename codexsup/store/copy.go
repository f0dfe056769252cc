package store

import "context"

// copyPage is how much text Copy holds at a time.
const copyPage = 8 << 20

// Copy makes one store hold what another holds at one moment, and nothing else.
// The source may be in use. The target changes in one transaction, which check
// may refuse after a look at what would be lost. Check may be nil.
//
// Messages keep their IDs. Holds are left behind, as their owners are.
func Copy(ctx context.Context, to, from Store, check func(Reader) error) error {
	return from.View(ctx, func(r Reader) error {
		return to.Update(ctx, func(tx Tx) error {
			if check != nil {
				if err := check(tx); err != nil {
					return err
				}
			}
			if err := empty(tx); err != nil {
				return err
			}
			return fill(tx, r)
		})
	})
}

// forEach calls do for each item that a read gave, until one fails.
func forEach[T any](read func() ([]T, error), do func(T) error) error {
	items, err := read()
	for i := 0; i < len(items) && err == nil; i++ {
		err = do(items[i])
	}
	return err
}

func empty(tx Tx) error {
	if err := forEach(tx.Chats, func(c Chat) error { return tx.RemoveChat(c.Key) }); err != nil {
		return err
	}
	if err := forEach(tx.AllMade, tx.UnmarkMade); err != nil {
		return err
	}
	return forEach(tx.Kinds, func(kind string) error { return tx.RemoveNotes("", kind) })
}

func fill(tx Tx, r Reader) error {
	kinds, err := r.Kinds()
	if err != nil {
		return err
	}
	copyNotes := func(key string) error {
		for _, kind := range kinds {
			if err := forEach(func() ([]Note, error) { return r.Notes(key, kind) }, tx.PutNote); err != nil {
				return err
			}
		}
		return nil
	}
	if err := copyNotes(""); err != nil {
		return err
	}
	if err := forEach(r.AllMade, tx.MarkMade); err != nil {
		return err
	}
	return forEach(r.Chats, func(c Chat) error {
		if err := tx.PutChat(c); err != nil {
			return err
		}
		if err := copyMessages(tx, r, c.Key); err != nil {
			return err
		}
		return copyNotes(c.Key)
	})
}

func copyMessages(tx Tx, r Reader, key string) error {
	for after := int64(0); ; {
		page, err := r.Page(key, Range{After: after, Limit: 1000, Bytes: copyPage})
		if err != nil || len(page) == 0 {
			return err
		}
		for _, m := range page {
			if err := tx.Insert(key, m); err != nil {
				return err
			}
			after = m.ID
		}
	}
}
