package store

import (
	"errors"
	"fmt"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Note is a value that every process sees, such as a pending request or an
// image. Its Key, Kind and ID name it.
type Note struct {
	// Key is the Chat that the note is removed with, or "" for none.
	Key      string
	Kind, ID string
	Value    []byte
}

// Notes is one kind of note, whose values are a T in JSON.
type Notes[T any] struct{ Kind string }

// Noted is a note with its value decoded.
type Noted[T any] struct {
	Key, ID string
	Value   T
}

// Get returns a note's value, and whether there is such a note.
func (n Notes[T]) Get(r Reader, key, id string) (value T, found bool, err error) {
	data, err := r.Note(key, n.Kind, id)
	if errors.Is(err, ErrNotFound) {
		return value, false, nil
	}
	if err == nil {
		err = n.decode(data, &value)
	}
	return value, err == nil, err
}

// List returns a Chat's notes, in the order of their first Put.
func (n Notes[T]) List(r Reader, key string) ([]Noted[T], error) {
	return n.decodeAll(r.Notes(key, n.Kind))
}

// All is List for every key at once.
func (n Notes[T]) All(r Reader) ([]Noted[T], error) { return n.decodeAll(r.AllNotes(n.Kind)) }

// Put adds or replaces a note. Its Chat must exist, unless key is "".
func (n Notes[T]) Put(tx Tx, key, id string, value T) error {
	data, err := jsonx.Sparse(value)
	if err != nil {
		return err
	}
	return tx.PutNote(Note{Key: key, Kind: n.Kind, ID: id, Value: data})
}

// Remove removes a note, if it is there.
func (n Notes[T]) Remove(tx Tx, key, id string) error { return tx.RemoveNote(key, n.Kind, id) }

// Clear removes all of a Chat's notes of this kind.
func (n Notes[T]) Clear(tx Tx, key string) error { return tx.RemoveNotes(key, n.Kind) }

func (n Notes[T]) decodeAll(notes []Note, err error) ([]Noted[T], error) {
	if err != nil {
		return nil, err
	}
	decoded := make([]Noted[T], len(notes))
	for i, note := range notes {
		decoded[i].Key, decoded[i].ID = note.Key, note.ID
		if err := n.decode(note.Value, &decoded[i].Value); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

func (n Notes[T]) decode(data []byte, value *T) error {
	if err := jsonx.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%w: a note of the kind %q cannot be read: %w", ErrDamaged, n.Kind, err)
	}
	return nil
}
