package sqlite

import (
	"errors"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

const (
	chatColumns = `key, agent, locked, state, host, connection,
		source, thread, intent, owner, brief, flight, marker, briefed,
		title, cwd, parent, tools, model, fast, full_access, created_at, updated_at`
	selectChats = "SELECT " + chatColumns + " FROM chats "
	newestFirst = " ORDER BY updated_at DESC, key"
)

func chatFields(c *store.Chat) []any {
	return []any{
		&c.Key, &c.Agent, &c.Locked, (*string)(&c.State), &c.Route.Host, &c.Route.Connection,
		&c.Source, &c.Thread, &c.Intent, &c.Claim.Owner, &c.Claim.Brief, &c.Flight, &c.Marker, &c.Briefed,
		&c.Title, &c.Cwd, &c.Parent, &c.Tools, &c.Model, &c.Fast, &c.FullAccess, &c.CreatedAt, &c.UpdatedAt,
	}
}

var upsertChat = "INSERT INTO chats (" + chatColumns + ") VALUES (" + marks(chatColumns) + ")" +
	" ON CONFLICT DO UPDATE SET (" + chatColumns + ") = (excluded." + strings.Join(strings.Fields(chatColumns), " excluded.") + ")"

// marks returns one parameter for each column.
func marks(columns string) string { return strings.Repeat("?,", strings.Count(columns, ",")) + "?" }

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

func (t *tx) PutChat(c store.Chat) error { return t.exec(upsertChat, chatFields(&c)...) }

func (t *tx) RemoveChat(key string) error {
	if err := t.RemoveMessages(key); err != nil {
		return err
	}
	return t.exec("DELETE FROM chats WHERE key = ?", &key)
}

func (t *tx) Revision() (int64, error) { return scalar[int64](t, "SELECT n FROM revision") }

func placeFields(p *model.Place) []any { return []any{&p.Host, &p.Thread} }

func claimFields(c *model.Claim) []any { return []any{&c.Owner, &c.Brief} }

func (t *tx) Hold(p model.Place) (model.Claim, error) {
	claim, err := first(all(t, claimFields, "SELECT owner, brief FROM holds WHERE host = ? AND thread = ?", placeFields(&p)...))
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return claim, err
}

func (t *tx) PutHold(p model.Place, c model.Claim) error {
	return t.exec("REPLACE INTO holds VALUES (?, ?, ?, ?)", append(placeFields(&p), claimFields(&c)...)...)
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
