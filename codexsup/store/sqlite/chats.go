package sqlite

import (
	"errors"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

const (
	selectChats = "SELECT record, key FROM chats "
	newestFirst = " ORDER BY updated_at DESC, key"
	upsertChat  = `INSERT INTO chats (key, host, connection, source, thread, intent, updated_at, record)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
		ON CONFLICT DO UPDATE SET (host, connection, source, thread, intent, updated_at, record) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)`
)

func chatFields(c *store.Chat) []any { return []any{record{c}, &c.Key} }

func (t *tx) Chat(key string) (store.Chat, error) {
	return first(all(t, chatFields, selectChats+"WHERE key = ?", &key))
}

func (t *tx) Chats() ([]store.Chat, error) { return all(t, chatFields, selectChats+newestFirst) }

func (t *tx) Users(p model.Place) ([]store.Chat, error) {
	if p.Thread == "" {
		return nil, nil
	}
	return all(t, chatFields, selectChats+"WHERE host = ?1 AND (source = ?2 OR thread = ?2 OR intent = ?2)"+newestFirst,
		placeFields(&p)...)
}

func (t *tx) PutChat(c store.Chat) error {
	return t.write(c.Key, upsertChat,
		&c.Key, &c.Route.Host, &c.Route.Connection, &c.Source, &c.Thread, &c.Intent, &c.UpdatedAt, record{&c})
}

func (t *tx) RemoveChat(key string) error {
	if err := t.RemoveMessages(key); err != nil {
		return err
	}
	if err := t.erase(key, "DELETE FROM notes WHERE chat = ? AND chat != ''", &key); err != nil {
		return err
	}
	return t.erase(key, "DELETE FROM chats WHERE key = ?", &key)
}

func (t *tx) Revision() (int64, error) { return scalar[int64](t, "SELECT n FROM revision") }

func placeFields(p *model.Place) []any { return []any{&p.Host, &p.Thread} }

func claimFields(c *model.Claim) []any { return []any{record{c}} }

func (t *tx) Hold(p model.Place) (model.Claim, error) {
	claim, err := first(all(t, claimFields, "SELECT record FROM holds WHERE host = ? AND thread = ?", placeFields(&p)...))
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return claim, err
}

func (t *tx) PutHold(p model.Place, c model.Claim) error {
	return t.exec("REPLACE INTO holds VALUES (?, ?, ?)", append(placeFields(&p), claimFields(&c)...)...)
}

func (t *tx) Made(p model.Place) (bool, error) {
	return scalar[bool](t, "SELECT count(*) FROM made WHERE host = ? AND thread = ?", placeFields(&p)...)
}

func (t *tx) AllMade() ([]model.Place, error) {
	return all(t, placeFields, "SELECT host, thread FROM made ORDER BY host, thread")
}

func (t *tx) MarkMade(p model.Place) error {
	return t.exec("INSERT OR IGNORE INTO made VALUES (?, ?)", placeFields(&p)...)
}

func (t *tx) UnmarkMade(p model.Place) error {
	if err := t.exec("DELETE FROM made WHERE host = ? AND thread = ?", placeFields(&p)...); err != nil || t.conn.db.Changes() == 0 {
		return err
	}
	return t.exec("UPDATE revision SET n = n + 1")
}
