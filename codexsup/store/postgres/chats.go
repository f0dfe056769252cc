package postgres

import (
	"errors"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

const (
	selectChats = "SELECT record, key FROM codexsup_chats "
	newestFirst = " ORDER BY updated_at DESC, key"
	// upsertChat returns whether the catalog would show the change.
	upsertChat = `WITH same AS (SELECT FROM codexsup_chats WHERE (key, host, connection, source, thread) = ($1, $2, $3, $4, $5))
		INSERT INTO codexsup_chats VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (key) DO UPDATE SET (host, connection, source, thread, intent, updated_at, record) = ($2, $3, $4, $5, $6, $7, $8)
		RETURNING NOT EXISTS (SELECT FROM same)`
	atPlace = " WHERE host = $1 AND thread = $2"
)

func chatFields(c *store.Chat) []any { return []any{record{c}, (*text)(&c.Key)} }

func (t *tx) Chat(key string) (store.Chat, error) {
	return one(t, chatFields, selectChats+"WHERE key = $1", text(key))
}

func (t *tx) Chats() ([]store.Chat, error) { return all(t, chatFields, selectChats+newestFirst) }

func (t *tx) Users(p model.Place) ([]store.Chat, error) {
	if p.Thread == "" {
		return nil, nil
	}
	const using = "WHERE host = $1 AND sha256($2) IN (sha256(source), sha256(thread), sha256(intent))"
	return all(t, chatFields, selectChats+using+newestFirst, text(p.Host), text(p.Thread))
}

func (t *tx) PutChat(c store.Chat) error {
	shows, err := one(t, itself[bool], upsertChat,
		text(c.Key), text(c.Route.Host), text(c.Route.Connection), text(c.Source), text(c.Thread), text(c.Intent), c.UpdatedAt, record{&c})
	t.touch(c.Key)
	return t.revise(shows, err)
}

func (t *tx) RemoveChat(key string) error {
	removed, err := t.write(key, "DELETE FROM codexsup_chats WHERE key = $1", text(key))
	if removed && key != "" {
		_, err = t.exec("DELETE FROM codexsup_notes WHERE chat = $1", text(key))
	}
	return t.revise(removed, err)
}

// revise moves the revision if a statement changed what the catalog shows.
func (t *tx) revise(changed bool, err error) error {
	if changed {
		t.state.revision++
	}
	return err
}

func (t *tx) Revision() (int64, error) {
	err := t.load("")
	return t.state.revision, err
}

func (t *tx) Hold(p model.Place) (model.Claim, error) {
	fields := func(c *model.Claim) []any { return []any{record{c}} }
	claim, err := one(t, fields, "SELECT record FROM codexsup_holds"+atPlace, text(p.Host), text(p.Thread))
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return claim, err
}

func (t *tx) PutHold(p model.Place, c model.Claim) error {
	const upsert = "INSERT INTO codexsup_holds VALUES ($1, $2, $3) ON CONFLICT (host, thread) DO UPDATE SET record = $3"
	_, err := t.exec(upsert, text(p.Host), text(p.Thread), record{&c})
	return err
}

func (t *tx) Made(p model.Place) (bool, error) {
	return one(t, itself[bool], "SELECT count(*) > 0 FROM codexsup_made"+atPlace, text(p.Host), text(p.Thread))
}

func (t *tx) AllMade() ([]model.Place, error) {
	fields := func(p *model.Place) []any { return []any{(*text)(&p.Host), (*text)(&p.Thread)} }
	return all(t, fields, "SELECT host, thread FROM codexsup_made ORDER BY host, thread")
}

func (t *tx) MarkMade(p model.Place) error {
	return t.revise(t.exec("INSERT INTO codexsup_made VALUES ($1, $2) ON CONFLICT DO NOTHING", text(p.Host), text(p.Thread)))
}

func (t *tx) UnmarkMade(p model.Place) error {
	return t.revise(t.exec("DELETE FROM codexsup_made"+atPlace, text(p.Host), text(p.Thread)))
}
