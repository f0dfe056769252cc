package memstore

import (
	"slices"

	"github.com/codexsup/go-sdk/codexsup/store"
)

func copyNote(n store.Note) store.Note {
	n.Value = slices.Clone(n.Value)
	return n
}

func (s *snapshot) noteAt(key, kind, id string) int {
	return slices.IndexFunc(s.notes, func(n store.Note) bool { return n.Key == key && n.Kind == kind && n.ID == id })
}

func (s *snapshot) Note(key, kind, id string) ([]byte, error) {
	if i := s.noteAt(key, kind, id); i >= 0 {
		return slices.Clone(s.notes[i].Value), nil
	}
	return nil, store.ErrNotFound
}

func (s *snapshot) Notes(key, kind string) ([]store.Note, error) {
	return copies(filter(s.notes, func(n store.Note) bool { return n.Key == key && n.Kind == kind }), copyNote), nil
}

func (s *snapshot) AllNotes(kind string) ([]store.Note, error) {
	return copies(filter(s.notes, func(n store.Note) bool { return n.Kind == kind }), copyNote), nil
}

func (s *snapshot) Kinds() (kinds []string, _ error) {
	for _, n := range s.notes {
		kinds = append(kinds, n.Kind)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds), nil
}

func (s *snapshot) PutNote(n store.Note) error {
	if _, ok := s.chats[n.Key]; !ok && n.Key != "" {
		return store.ErrNotFound
	}
	s.notes = slices.Clone(s.notes)
	if i := s.noteAt(n.Key, n.Kind, n.ID); i >= 0 {
		s.notes[i] = copyNote(n)
	} else {
		s.notes = append(s.notes, copyNote(n))
	}
	s.touch(n.Key)
	return nil
}

func (s *snapshot) RemoveNote(key, kind, id string) error {
	s.removeNotes(key, func(n store.Note) bool { return n.Kind == kind && n.ID == id })
	return nil
}

func (s *snapshot) RemoveNotes(key, kind string) error {
	s.removeNotes(key, func(n store.Note) bool { return n.Kind == kind })
	return nil
}

func (s *snapshot) removeNotes(key string, match func(store.Note) bool) {
	kept := filter(s.notes, func(n store.Note) bool { return n.Key != key || !match(n) })
	if len(kept) < len(s.notes) {
		s.notes = kept
		s.touch(key)
	}
}
