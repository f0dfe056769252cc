package sqlite

import (
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/codexsup/store"
)

const (
	selectMessages = "SELECT record, id, turn, send, text FROM messages WHERE chat = ? AND "
	insertMessage  = "INSERT INTO messages (record, turn, send, text, id, chat) SELECT ?, ?, ?, ?, nullif(?, 0), key FROM chats WHERE key = ?"
	updateMessage  = "UPDATE messages SET (record, turn, send, text) = (?, ?, ?, ?) WHERE chat = ? AND id = ?"
)

func messageFields(m *store.Message) []any { return []any{record{m}, &m.ID, &m.Turn, &m.Send, &m.Text} }

// messageValues are the first parameters of a statement that writes a message.
func messageValues(m store.Message) []any {
	rest := m
	rest.ID, rest.Turn, rest.Send, rest.Text = 0, "", "", ""
	return []any{record{&rest}, &m.Turn, &m.Send, &m.Text}
}

func (t *tx) Messages(key string, after int64) ([]store.Message, error) {
	return t.Page(key, store.Range{After: after})
}

func (t *tx) Page(key string, r store.Range) ([]store.Message, error) {
	sql := selectMessages + "id > ? AND id < ? ORDER BY id"
	if r.Newest {
		sql += " DESC"
	}
	page := store.Pager{Range: r}
	take := func(m store.Message) error {
		if !page.Take(m) {
			return errEnough
		}
		return nil
	}
	if err := each(t, messageFields, take, sql, &key, &r.After, new(page.End())); err != nil {
		return nil, err
	}
	return page.Messages(), nil
}

func (t *tx) Message(key string, id int64) (store.Message, error) {
	return first(all(t, messageFields, selectMessages+"id = ?", &key, &id))
}

func (t *tx) MessageBySend(key, send string) (store.Message, error) {
	return first(all(t, messageFields, selectMessages+"send = ? AND send != ''", &key, &send))
}

func (t *tx) MessagesOfTurn(key, turn string) ([]store.Message, error) {
	return all(t, messageFields, selectMessages+"turn = ? ORDER BY id", &key, &turn)
}

func (t *tx) Size(key string) (int64, error) {
	return scalar[int64](t, "SELECT sum(octet_length(text)) FROM messages WHERE chat = ?", &key)
}

func (t *tx) Append(key string, m store.Message) (int64, error) {
	if err := t.writeMessage(insertMessage, m, new(int64), &key); err != nil {
		return 0, err
	}
	id := t.conn.db.LastInsertRowID()
	return id, t.touch(key)
}

func (t *tx) Insert(key string, m store.Message) error {
	if err := t.writeMessage(insertMessage, m, &m.ID, &key); err != nil {
		return err
	}
	return t.touch(key)
}

func (t *tx) Replace(key string, m store.Message) error {
	if err := t.writeMessage(updateMessage, m, &key, &m.ID); err != nil {
		return err
	}
	return t.touch(key)
}

func (t *tx) writeMessage(sql string, m store.Message, where ...any) error {
	err := t.exec(sql, append(messageValues(m), where...)...)
	switch {
	case errors.Is(err, sqlite3.CONSTRAINT):
		return fmt.Errorf("the Chat already has a message with the idempotency key %q", m.Send)
	case err == nil && t.conn.db.Changes() == 0:
		return store.ErrNotFound
	}
	return err
}

func (t *tx) RemoveMessage(key string, id int64) error {
	return t.erase(key, "DELETE FROM messages WHERE chat = ? AND id = ?", &key, &id)
}

func (t *tx) RemoveMessages(key string) error {
	return t.erase(key, "DELETE FROM messages WHERE chat = ?", &key)
}
