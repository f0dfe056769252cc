package store

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/model"
)

// Store is durable state that several goroutines and processes may share.
type Store interface {
	// View runs read on one consistent snapshot.
	View(ctx context.Context, read func(Reader) error) error
	// Update runs change once, serialized with every other Update in any
	// process. If it returns nil, all of the changes are on stable storage.
	// If change returns an error, none is made and Update returns that error.
	Update(ctx context.Context, change func(Tx) error) error
	// NewOwner returns a name, never used before, that is alive until release
	// is called or the process dies. No owner expires by the clock.
	NewOwner() (owner string, release func(), err error)
	// Alive is false only for an owner that is known to be dead. It may be
	// called inside View and Update.
	Alive(owner string) bool
	Close() error
}

// Reader reads one snapshot. A missing record is [ErrNotFound].
type Reader interface {
	Chat(key string) (Chat, error)
	// Chats returns every Chat, the most recently updated first.
	Chats() ([]Chat, error)
	// Users returns the Chats on the host that have the thread as source,
	// binding or intent.
	Users(model.Place) ([]Chat, error)
	// Hold returns the zero Claim for a thread that was never held.
	Hold(model.Place) (model.Claim, error)
	Made(model.Place) (bool, error)
	AllMade() ([]model.Place, error)
	// Revision changes when a Chat is added or removed or gets another route
	// or binding, and when a thread is marked as made. It does not change with
	// an ordinary turn, so the catalog can cache what depends on it.
	Revision() (int64, error)

	// Messages returns a Chat's messages with an ID above after, oldest first.
	Messages(key string, after int64) ([]Message, error)
	Message(key string, id int64) (Message, error)
	// MessageBySend finds a user message by its non-empty Send.
	MessageBySend(key, send string) (Message, error)
	// MessagesOfTurn returns the messages of one native turn, oldest first.
	MessagesOfTurn(key, turn string) ([]Message, error)
	// Size is the number of bytes of text in a Chat's messages.
	Size(key string) (int64, error)
}

// Tx reads its own changes.
type Tx interface {
	Reader
	// PutChat adds or replaces a record and keeps its messages.
	PutChat(Chat) error
	// RemoveChat removes a record and its messages.
	RemoveChat(key string) error
	PutHold(model.Place, model.Claim) error
	MarkMade(model.Place) error

	// Append adds a message to an existing Chat and returns its ID, which is
	// above every ID that the store has given before.
	Append(key string, m Message) (id int64, err error)
	// Replace rewrites the message that has m.ID.
	Replace(key string, m Message) error
	RemoveMessage(key string, id int64) error
	RemoveMessages(key string) error
}

var (
	// ErrNotFound means that there is no such Chat or message.
	ErrNotFound = errors.New("not in the store")
	// ErrDamaged means that what is stored cannot be read. A store leaves such
	// data as it found it.
	ErrDamaged = errors.New("the store is damaged")
	// ErrNewer means that a later version wrote the store.
	ErrNewer = errors.New("the store was written by a newer codexsup")
)
