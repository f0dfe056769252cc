package memstore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// snapshot is the whole state. Its clones share the logs, so a change to a
// log makes a new slice.
type snapshot struct {
	chats            map[string]store.Chat
	logs             map[string][]store.Message
	holds            map[model.Place]model.Claim
	made             map[model.Place]bool
	revision, lastID int64
}

func emptySnapshot() *snapshot {
	return &snapshot{
		chats: map[string]store.Chat{},
		logs:  map[string][]store.Message{},
		holds: map[model.Place]model.Claim{},
		made:  map[model.Place]bool{},
	}
}

func (s *snapshot) clone() *snapshot {
	c := *s
	c.chats, c.logs, c.holds, c.made = maps.Clone(s.chats), maps.Clone(s.logs), maps.Clone(s.holds), maps.Clone(s.made)
	return &c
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
	return c, nil
}

func (s *snapshot) Chats() ([]store.Chat, error) {
	return slices.SortedFunc(maps.Values(s.chats), func(a, b store.Chat) int {
		return cmp.Or(cmp.Compare(b.UpdatedAt, a.UpdatedAt), cmp.Compare(a.Key, b.Key))
	}), nil
}

func (s *snapshot) Users(p model.Place) ([]store.Chat, error) {
	chats, err := s.Chats()
	return filter(chats, func(c store.Chat) bool {
		return p.Thread != "" && c.Route.Host == p.Host && slices.Contains([]string{c.Source, c.Thread, c.Intent}, p.Thread)
	}), err
}

func (s *snapshot) PutChat(c store.Chat) error {
	if old, ok := s.chats[c.Key]; !ok || old.Route != c.Route || old.Source != c.Source || old.Thread != c.Thread {
		s.revision++
	}
	s.chats[c.Key] = c
	return nil
}

func (s *snapshot) RemoveChat(key string) error {
	if _, ok := s.chats[key]; ok {
		s.revision++
	}
	delete(s.chats, key)
	return s.RemoveMessages(key)
}

func (s *snapshot) Revision() (int64, error) { return s.revision, nil }

func (s *snapshot) Hold(p model.Place) (model.Claim, error) { return s.holds[p], nil }

func (s *snapshot) PutHold(p model.Place, c model.Claim) error {
	s.holds[p] = c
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
		s.revision++
	}
	s.made[p] = true
	return nil
}

func (s *snapshot) Messages(key string, after int64) ([]store.Message, error) {
	return filter(s.logs[key], func(m store.Message) bool { return m.ID > after }), nil
}

func (s *snapshot) MessagesOfTurn(key, turn string) ([]store.Message, error) {
	return filter(s.logs[key], func(m store.Message) bool { return m.Turn == turn }), nil
}

func (s *snapshot) Message(key string, id int64) (store.Message, error) {
	return s.find(key, func(m store.Message) bool { return m.ID == id })
}

func (s *snapshot) MessageBySend(key, send string) (store.Message, error) {
	return s.find(key, func(m store.Message) bool { return send != "" && m.Send == send })
}

func (s *snapshot) find(key string, match func(store.Message) bool) (store.Message, error) {
	if i := slices.IndexFunc(s.logs[key], match); i >= 0 {
		return s.logs[key][i], nil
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
	if _, err := s.Chat(key); err != nil {
		return 0, err
	}
	m.ID = s.lastID + 1
	if err := s.checkSend(key, m); err != nil {
		return 0, err
	}
	s.lastID = m.ID
	s.logs[key] = append(slices.Clip(s.logs[key]), m)
	return m.ID, nil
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
	s.logs[key][i] = m
	return nil
}

func (s *snapshot) checkSend(key string, m store.Message) error {
	if other, err := s.MessageBySend(key, m.Send); err == nil && other.ID != m.ID {
		return fmt.Errorf("the idempotency key %q is taken by message %d", m.Send, other.ID)
	}
	return nil
}

func (s *snapshot) RemoveMessage(key string, id int64) error {
	s.logs[key] = filter(s.logs[key], func(m store.Message) bool { return m.ID != id })
	return nil
}

func (s *snapshot) RemoveMessages(key string) error {
	delete(s.logs, key)
	return nil
}
