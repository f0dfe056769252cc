package sqlite

import (
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/codexsup/store"
)

const (
	messageColumns = "role, time, imported, turn, item, steered, send, delivery, status, failure, text"
	selectMessages = "SELECT id, " + messageColumns + " FROM messages WHERE chat = ? AND "
)

func messageFields(m *store.Message) []any {
	return []any{
		&m.ID, &m.Role, &m.Time, &m.Imported, &m.Turn, &m.Item, &m.Steered,
		&m.Send, (*string)(&m.Delivery), &m.Status, &m.Failure, &m.Text,
	}
}

var (
	insertMessage = "INSERT INTO messages (" + messageColumns + ", chat) SELECT " + marks(messageColumns) + ", key FROM chats WHERE key = ?"
	updateMessage = "UPDATE messages SET (" + messageColumns + ") = (" + marks(messageColumns) + ") WHERE chat = ? AND id = ?"
)

func (t *tx) Messages(key string, after int64) ([]store.Message, error) {
	return all(t, messageFields, selectMessages+"id > ? ORDER BY id", &key, &after)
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
	if err := t.writeMessage(insertMessage, &m, &key); err != nil {
		return 0, err
	}
	return t.conn.db.LastInsertRowID(), nil
}

func (t *tx) Replace(key string, m store.Message) error {
	return t.writeMessage(updateMessage, &m, &key, &m.ID)
}

func (t *tx) writeMessage(sql string, m *store.Message, where ...any) error {
	err := t.exec(sql, append(messageFields(m)[1:], where...)...)
	switch {
	case errors.Is(err, sqlite3.CONSTRAINT):
		return fmt.Errorf("the Chat already has a message with the idempotency key %q", m.Send)
	case err == nil && t.conn.db.Changes() == 0:
		return store.ErrNotFound
	}
	return err
}

func (t *tx) RemoveMessage(key string, id int64) error {
	return t.exec("DELETE FROM messages WHERE chat = ? AND id = ?", &key, &id)
}

func (t *tx) RemoveMessages(key string) error {
	return t.exec("DELETE FROM messages WHERE chat = ?", &key)
}
