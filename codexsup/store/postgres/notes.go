package postgres

import "github.com/codexsup/go-sdk/codexsup/store"

const (
	selectNotes = "SELECT chat, kind, id, value FROM codexsup_notes WHERE "
	oneNote     = " FROM codexsup_notes WHERE chat = $1 AND kind = $2 AND id = $3"
	upsertNote  = `INSERT INTO codexsup_notes (chat, kind, id, value)
		SELECT $1, $2, $3, $4 WHERE $1 = ''::bytea OR EXISTS (SELECT FROM codexsup_chats WHERE key = $1)
		ON CONFLICT (chat, kind, id) DO UPDATE SET value = excluded.value`
)

func noteFields(n *store.Note) []any {
	return []any{(*text)(&n.Key), (*text)(&n.Kind), (*text)(&n.ID), &n.Value}
}

func (t *tx) Note(key, kind, id string) ([]byte, error) {
	return one(t, itself[[]byte], "SELECT value"+oneNote, text(key), text(kind), text(id))
}

func (t *tx) Notes(key, kind string) ([]store.Note, error) {
	return all(t, noteFields, selectNotes+"chat = $1 AND kind = $2 ORDER BY place", text(key), text(kind))
}

func (t *tx) AllNotes(kind string) ([]store.Note, error) {
	return all(t, noteFields, selectNotes+"kind = $1 ORDER BY place", text(kind))
}

func (t *tx) Kinds() ([]string, error) {
	return all(t, asText, "SELECT DISTINCT kind FROM codexsup_notes ORDER BY kind")
}

func (t *tx) PutNote(n store.Note) error {
	return mustChange(t.write(n.Key, upsertNote, text(n.Key), text(n.Kind), text(n.ID), n.Value))
}

func (t *tx) RemoveNote(key, kind, id string) error {
	_, err := t.write(key, "DELETE"+oneNote, text(key), text(kind), text(id))
	return err
}

func (t *tx) RemoveNotes(key, kind string) error {
	_, err := t.write(key, "DELETE FROM codexsup_notes WHERE chat = $1 AND kind = $2", text(key), text(kind))
	return err
}
