package sqlite

import "github.com/codexsup/go-sdk/codexsup/store"

const (
	selectNotes = "SELECT chat, kind, id, value FROM notes WHERE "
	upsertNote  = `INSERT INTO notes (chat, kind, id, value)
		SELECT ?1, ?2, ?3, ?4 WHERE ?1 = '' OR EXISTS (SELECT 1 FROM chats WHERE key = ?1)
		ON CONFLICT DO UPDATE SET value = excluded.value`
)

func noteFields(n *store.Note) []any { return []any{&n.Key, &n.Kind, &n.ID, &n.Value} }

func (t *tx) Note(key, kind, id string) ([]byte, error) {
	return scalar[[]byte](t, "SELECT value FROM notes WHERE chat = ? AND kind = ? AND id = ?", &key, &kind, &id)
}

func (t *tx) Notes(key, kind string) ([]store.Note, error) {
	return all(t, noteFields, selectNotes+"chat = ? AND kind = ? ORDER BY place", &key, &kind)
}

func (t *tx) AllNotes(kind string) ([]store.Note, error) {
	return all(t, noteFields, selectNotes+"kind = ? ORDER BY place", &kind)
}

func (t *tx) Kinds() ([]string, error) {
	return all(t, itself[string], "SELECT DISTINCT kind FROM notes ORDER BY kind")
}

func (t *tx) PutNote(n store.Note) error {
	if err := t.exec(upsertNote, noteFields(&n)...); err != nil {
		return err
	}
	if t.conn.db.Changes() == 0 {
		return store.ErrNotFound
	}
	return t.touch(n.Key)
}

// RemoveNote leaves the log to the next scrub, since every answered request
// would otherwise pay for one.
func (t *tx) RemoveNote(key, kind, id string) error {
	return t.write(key, "DELETE FROM notes WHERE chat = ? AND kind = ? AND id = ?", &key, &kind, &id)
}

func (t *tx) RemoveNotes(key, kind string) error {
	return t.write(key, "DELETE FROM notes WHERE chat = ? AND kind = ?", &key, &kind)
}
