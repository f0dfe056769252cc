package postgres

import (
	"errors"
	"fmt"

	"github.com/codexsup/go-sdk/codexsup/store"
)

const (
	selectMessages = "SELECT record, id, turn, send, text FROM codexsup_messages WHERE chat = $1 AND "
	insertMessage  = "INSERT INTO codexsup_messages SELECT key, $2, $3, $4, $5, $6 FROM codexsup_chats WHERE key = $1"
	updateMessage  = "UPDATE codexsup_messages SET (turn, send, record, text) = ($3, $4, $5, $6) WHERE chat = $1 AND id = $2"
	// batch bounds what is fetched past the end of a page that is bounded in bytes.
	batch = 256
)

func messageFields(m *store.Message) []any {
	return []any{record{m}, &m.ID, (*text)(&m.Turn), (*text)(&m.Send), (*text)(&m.Text)}
}

func (t *tx) Messages(key string, after int64) ([]store.Message, error) {
	return t.Page(key, store.Range{After: after})
}

func (t *tx) Page(key string, r store.Range) ([]store.Message, error) {
	page, order, size := store.Pager{Range: r}, "id", batch
	after, before := r.After, page.End()
	reached := &after
	if r.Newest {
		order, reached = "id DESC", &before
	}
	if r.Limit > 0 {
		size = min(size, r.Limit)
	}
	for more := true; more; {
		messages, err := all(t, messageFields, selectMessages+"id > $2 AND id < $3 ORDER BY "+order+" LIMIT $4", text(key), after, before, size)
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			more, *reached = more && page.Take(m), m.ID
		}
		more = more && len(messages) == size
	}
	return page.Messages(), nil
}

func (t *tx) Message(key string, id int64) (store.Message, error) {
	return one(t, messageFields, selectMessages+"id = $2", text(key), id)
}

func (t *tx) MessageBySend(key, send string) (store.Message, error) {
	if send == "" {
		return store.Message{}, store.ErrNotFound
	}
	return one(t, messageFields, selectMessages+"sha256(send) = sha256($2)", text(key), text(send))
}

func (t *tx) MessagesOfTurn(key, turn string) ([]store.Message, error) {
	return all(t, messageFields, selectMessages+"sha256(turn) = sha256($2) ORDER BY id", text(key), text(turn))
}

func (t *tx) Size(key string) (int64, error) {
	return one(t, itself[int64], "SELECT coalesce(sum(octet_length(text)), 0) FROM codexsup_messages WHERE chat = $1", text(key))
}

func (t *tx) Append(key string, m store.Message) (int64, error) {
	m.ID = t.state.lastID + 1
	if err := t.Insert(key, m); err != nil {
		return 0, err
	}
	return m.ID, nil
}

func (t *tx) Insert(key string, m store.Message) error {
	t.state.lastID = max(t.state.lastID, m.ID)
	return t.writeMessage(insertMessage, key, m)
}

func (t *tx) Replace(key string, m store.Message) error { return t.writeMessage(updateMessage, key, m) }

func (t *tx) writeMessage(sql, key string, m store.Message) error {
	// A unique index would end the whole transaction.
	switch other, err := t.MessageBySend(key, m.Send); {
	case err == nil && other.ID != m.ID:
		return fmt.Errorf("the Chat already has a message with the idempotency key %q", m.Send)
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return err
	}
	rest := m
	rest.ID, rest.Turn, rest.Send, rest.Text = 0, "", "", ""
	return mustChange(t.write(key, sql, text(key), m.ID, text(m.Turn), text(m.Send), record{&rest}, text(m.Text)))
}

func mustChange(changed bool, err error) error {
	if err == nil && !changed {
		return store.ErrNotFound
	}
	return err
}

func (t *tx) RemoveMessage(key string, id int64) error {
	_, err := t.write(key, "DELETE FROM codexsup_messages WHERE chat = $1 AND id = $2", text(key), id)
	return err
}

func (t *tx) RemoveMessages(key string) error {
	_, err := t.write(key, "DELETE FROM codexsup_messages WHERE chat = $1", text(key))
	return err
}
