package memstore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/model"
)

// snapshot is the whole state. Its clones share the logs and the notes, so a
// change to one of those makes a new slice.
type snapshot struct {
	chats map[string]store.Chat
	logs  map[string][]store.Message
	holds map[model.Place]model.Claim
	made  map[model.Place]bool
	notes []store.Note
	// changed has the position of each key's last change.
	changed                            map[string]int64
	revision, lastID, position, writes int64
}

func emptySnapshot() *snapshot {
	return &snapshot{
		chats:   map[string]store.Chat{},
		logs:    map[string][]store.Message{},
		holds:   map[model.Place]model.Claim{},
		made:    map[model.Place]bool{},
		changed: map[string]int64{},
	}
}

func (s *snapshot) clone() *snapshot {
	c := *s
	c.chats, c.logs, c.holds, c.made = maps.Clone(s.chats), maps.Clone(s.logs), maps.Clone(s.holds), maps.Clone(s.made)
	c.changed = maps.Clone(s.changed)
	return &c
}

// copyOf shares no memory with a record, and loses what a store on disk would.
func copyOf[T any](record T) (copied T) {
	data, err := jsonx.Sparse(&record)
	if err == nil {
		err = jsonx.Unmarshal(data, &copied)
	}
	if err != nil {
		panic(err)
	}
	return copied
}

func copyChat(c store.Chat) store.Chat {
	copied := copyOf(c)
	copied.Key = c.Key
	return copied
}

func copyMessage(m store.Message) store.Message {
	text := m.Text
	m.Text = ""
	copied := copyOf(m)
	copied.Turn, copied.Send, copied.Text = m.Turn, m.Send, text
	return copied
}

func copies[T any](items []T, copyOne func(T) T) []T {
	for i, item := range items {
		items[i] = copyOne(item)
	}
	return items
}

func (s *snapshot) touch(key string) {
	s.position++
	s.writes++
	s.changed[key] = s.position
}

func (s *snapshot) Position() (int64, error) { return s.position, nil }

func (s *snapshot) Changes(after int64) ([]string, error) {
	keys := slices.SortedFunc(maps.Keys(s.changed), func(a, b string) int { return cmp.Compare(s.changed[a], s.changed[b]) })
	return filter(keys, func(key string) bool { return s.changed[key] > after }), nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (s *snapshot) Chat(key string) (store.Chat, error) {
	c, ok := s.chats[key]
	if !ok {
		return c, store.ErrNotFound
	}
	return copyChat(c), nil
}

func (s *snapshot) Chats() ([]store.Chat, error) {
	return s.chatsWhere(func(store.Chat) bool { return true }), nil
}

func (s *snapshot) Users(p model.Place) ([]store.Chat, error) {
	return s.chatsWhere(func(c store.Chat) bool {
		return p.Thread != "" && c.Route.Host == p.Host && slices.Contains([]string{c.Source, c.Thread, c.Intent}, p.Thread)
	}), nil
}

func (s *snapshot) chatsWhere(keep func(store.Chat) bool) []store.Chat {
	chats := slices.SortedFunc(maps.Values(s.chats), func(a, b store.Chat) int {
		return cmp.Or(cmp.Compare(b.UpdatedAt, a.UpdatedAt), cmp.Compare(a.Key, b.Key))
	})
	return copies(filter(chats, keep), copyChat)
}

func (s *snapshot) PutChat(c store.Chat) error {
	if old, ok := s.chats[c.Key]; !ok || old.Route != c.Route || old.Source != c.Source || old.Thread != c.Thread {
		s.revision++
	}
	s.chats[c.Key] = copyChat(c)
	s.touch(c.Key)
	return nil
}

func (s *snapshot) RemoveChat(key string) error {
	if _, ok := s.chats[key]; ok {
		s.revision++
		s.touch(key)
		s.removeNotes(key, func(store.Note) bool { return key != "" })
	}
	delete(s.chats, key)
	return s.RemoveMessages(key)
}

func (s *snapshot) Revision() (int64, error) { return s.revision, nil }

func (s *snapshot) Hold(p model.Place) (model.Claim, error) { return s.holds[p], nil }

func (s *snapshot) PutHold(p model.Place, c model.Claim) error {
	s.holds[p] = c
	s.writes++
	return nil
}

func (s *snapshot) Made(p model.Place) (bool, error) { return s.made[p], nil }

func (s *snapshot) AllMade() ([]model.Place, error) {
	return slices.SortedFunc(maps.Keys(s.made), func(a, b model.Place) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Thread, b.Thread))
	}), nil
}

func (s *snapshot) MarkMade(p model.Place) error {
	if !s.made[p] {
		s.writes++
		s.revision++
	}
	s.made[p] = true
	return nil
}

func (s *snapshot) UnmarkMade(p model.Place) error {
	if s.made[p] {
		s.writes++
		s.revision++
	}
	delete(s.made, p)
	return nil
}

func (s *snapshot) Messages(key string, after int64) ([]store.Message, error) {
	return s.Page(key, store.Range{After: after})
}

func (s *snapshot) Page(key string, r store.Range) ([]store.Message, error) {
	page, walk := store.Pager{Range: r}, slices.All[[]store.Message]
	if r.Newest {
		walk = slices.Backward
	}
	for _, m := range walk(s.logs[key]) {
		if m.ID > r.After && m.ID < page.End() && !page.Take(m) {
			break
		}
	}
	return copies(page.Messages(), copyMessage), nil
}

func (s *snapshot) MessagesOfTurn(key, turn string) ([]store.Message, error) {
	return copies(filter(s.logs[key], func(m store.Message) bool { return m.Turn == turn }), copyMessage), nil
}

func (s *snapshot) Message(key string, id int64) (store.Message, error) {
	return s.find(key, func(m store.Message) bool { return m.ID == id })
}

func (s *snapshot) MessageBySend(key, send string) (store.Message, error) {
	return s.find(key, func(m store.Message) bool { return send != "" && m.Send == send })
}

func (s *snapshot) find(key string, match func(store.Message) bool) (store.Message, error) {
	if i := slices.IndexFunc(s.logs[key], match); i >= 0 {
		return copyMessage(s.logs[key][i]), nil
	}
	return store.Message{}, store.ErrNotFound
}

func (s *snapshot) Size(key string) (size int64, _ error) {
	for _, m := range s.logs[key] {
		size += int64(len(m.Text))
	}
	return size, nil
}

func (s *snapshot) Append(key string, m store.Message) (int64, error) {
	m.ID = s.lastID + 1
	if err := s.Insert(key, m); err != nil {
		return 0, err
	}
	return m.ID, nil
}

func (s *snapshot) Insert(key string, m store.Message) error {
	if _, ok := s.chats[key]; !ok {
		return store.ErrNotFound
	}
	if err := s.checkSend(key, m); err != nil {
		return err
	}
	s.lastID = max(s.lastID, m.ID)
	s.logs[key] = append(slices.Clip(s.logs[key]), copyMessage(m))
	s.touch(key)
	return nil
}

func (s *snapshot) Replace(key string, m store.Message) error {
	i := slices.IndexFunc(s.logs[key], func(old store.Message) bool { return old.ID == m.ID })
	if i < 0 {
		return store.ErrNotFound
	}
	if err := s.checkSend(key, m); err != nil {
		return err
	}
	s.logs[key] = slices.Clone(s.logs[key])
	s.logs[key][i] = copyMessage(m)
	s.touch(key)
	return nil
}

func (s *snapshot) checkSend(key string, m store.Message) error {
	if other, err := s.MessageBySend(key, m.Send); err == nil && other.ID != m.ID {
		return fmt.Errorf("the idempotency key %q is taken by message %d", m.Send, other.ID)
	}
	return nil
}

func (s *snapshot) RemoveMessage(key string, id int64) error {
	kept := filter(s.logs[key], func(m store.Message) bool { return m.ID != id })
	if len(kept) < len(s.logs[key]) {
		s.logs[key] = kept
		s.touch(key)
	}
	return nil
}

func (s *snapshot) RemoveMessages(key string) error {
	if len(s.logs[key]) > 0 {
		s.touch(key)
	}
	delete(s.logs, key)
	return nil
}
