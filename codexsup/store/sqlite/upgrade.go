package sqlite

import (
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

const (
	setFormat1Aside = `
DROP TRIGGER chat_added; DROP TRIGGER chat_removed; DROP TRIGGER chat_moved;
DROP INDEX chats_by_source; DROP INDEX chats_by_thread; DROP INDEX chats_by_intent;
DROP INDEX messages_by_chat; DROP INDEX messages_by_turn; DROP INDEX messages_by_send;
ALTER TABLE chats RENAME TO chats1; ALTER TABLE messages RENAME TO messages1; ALTER TABLE holds RENAME TO holds1;`

	// The counter moves too, so that the ID of a removed message is not given again.
	dropFormat1 = `
DELETE FROM sqlite_sequence WHERE name = 'messages';
UPDATE sqlite_sequence SET name = 'messages' WHERE name = 'messages1';
DROP TABLE chats1; DROP TABLE messages1; DROP TABLE holds1;`
)

// upgrade rewrites a file of format 1 in one transaction, so a process that is
// killed leaves format 1. The caller closes the connection after a failure.
func (t *tx) upgrade() error {
	unlock, err := lockFile(t.ctx, t.store.path)
	if err != nil {
		return t.fail(err)
	}
	defer unlock()
	if found, err := t.format(); err != nil || found != 1 {
		return err // Another process was first.
	}
	ours, err := scalar[bool](t, "SELECT count(*) FROM sqlite_schema WHERE name = 'chat_moved'")
	if err != nil {
		return err
	} else if !ours {
		return t.fail(errForeign)
	}
	if err := t.check(); err != nil {
		return err
	}
	// VACUUM drops the removed text that format 1 left in free pages. Its copy
	// of the file may not fit in memory.
	err = t.script("PRAGMA temp_store=FILE; VACUUM; PRAGMA temp_store=MEMORY; BEGIN IMMEDIATE;" + setFormat1Aside + recordTables)
	if err != nil {
		return err
	}
	for _, step := range []func() error{t.upgradeChats, t.upgradeMessages, t.upgradeHolds} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := t.script(dropFormat1 + "COMMIT"); err != nil {
		return err
	}
	t.store.scrub(t.conn, scrubWait)
	return nil
}

func (t *tx) script(sql string) error {
	if err := t.conn.db.Exec(sql); err != nil {
		return t.fail(err)
	}
	return nil
}

func (t *tx) upgradeChats() error {
	fields := func(c *store.Chat) []any {
		return []any{
			&c.Key, &c.Agent, &c.Locked, (*string)(&c.State), &c.Route.Host, &c.Route.Connection,
			&c.Source, &c.Thread, &c.Intent, &c.Claim.Owner, &c.Claim.Brief, &c.Flight, &c.Marker, &c.Refreshed,
			&c.Title, &c.Cwd, &c.Parent, &c.Tools, &c.Model, &c.Fast, &c.FullAccess, &c.CreatedAt, &c.UpdatedAt,
		}
	}
	return each(t, fields, t.PutChat, "SELECT * FROM chats1")
}

func (t *tx) upgradeMessages() error {
	type row struct {
		store.Message
		chat string
	}
	fields := func(m *row) []any {
		return []any{
			&m.ID, &m.chat, &m.Role, &m.Time, &m.Imported, &m.Turn, &m.Item, &m.Steered,
			&m.Send, (*string)(&m.Delivery), &m.Status, &m.Failure, &m.Text,
		}
	}
	return each(t, fields, func(m row) error {
		return t.exec("INSERT INTO messages (record, turn, send, text, chat, id) VALUES (?, ?, ?, ?, ?, ?)",
			append(messageValues(m.Message), &m.chat, &m.ID)...)
	}, "SELECT * FROM messages1")
}

func (t *tx) upgradeHolds() error {
	type row struct {
		place model.Place
		claim model.Claim
	}
	fields := func(h *row) []any { return []any{&h.place.Host, &h.place.Thread, &h.claim.Owner, &h.claim.Brief} }
	return each(t, fields, func(h row) error { return t.PutHold(h.place, h.claim) }, "SELECT * FROM holds1")
}
