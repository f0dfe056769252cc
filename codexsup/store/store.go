package store

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/model"
)

// Store is durable state that several goroutines and processes may share.
//
// Records gain members from one version to the next, so a store keeps them
// whole, as JSON for instance. A key, a message's Text and a note's Value come
// back byte for byte; in other text a store may mend what is not UTF-8. What a
// store returns shares no memory with what it keeps.
type Store interface {
	// View runs read on one consistent snapshot.
	View(ctx context.Context, read func(Reader) error) error
	// Update runs change once, serialized with every other Update in any
	// process. If it returns nil, all of the changes are on stable storage.
	// If change returns an error, none is made and Update returns that error.
	Update(ctx context.Context, change func(Tx) error) error
	// NewOwner returns a name, never used before, that is alive until release
	// is called or the process dies. A store that is reached over a network may
	// also lose it with the link, so its holder asks Alive before each commit and
	// before each write to Codex.
	NewOwner() (owner string, release func(), err error)
	// Alive is false only for an owner that is known to be dead. It may be
	// called inside View and Update.
	Alive(owner string) bool
	// Watch returns a channel that gets a value soon after any process has
	// committed a change or released an owner, until ctx ends. Several may count
	// as one, and some may be for nothing, so call Watch first and read after
	// each value. The channel is never closed. A process that dies wakes nobody.
	Watch(ctx context.Context) (<-chan struct{}, error)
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
	// or binding, and when a thread is marked or unmarked as made. It does not
	// change with an ordinary turn, so the catalog can cache what depends on it.
	Revision() (int64, error)
	// Position is where the feed of changes stands. It only grows.
	Position() (int64, error)
	// Changes returns the key of each Chat whose record, messages or notes were
	// written or removed after a position, once, in the order of their last
	// changes. The key "" stands for the notes that belong to no Chat.
	Changes(after int64) (keys []string, err error)

	// Messages returns a Chat's messages with an ID above after, oldest first.
	Messages(key string, after int64) ([]Message, error)
	// Page returns the messages that the range selects, oldest first.
	Page(key string, r Range) ([]Message, error)
	Message(key string, id int64) (Message, error)
	// MessageBySend finds a user message by its non-empty Send.
	MessageBySend(key, send string) (Message, error)
	// MessagesOfTurn returns the messages of one native turn, oldest first.
	MessagesOfTurn(key, turn string) ([]Message, error)
	// Size is the number of bytes of text in a Chat's messages.
	Size(key string) (int64, error)

	// Note returns the value of one note.
	Note(key, kind, id string) ([]byte, error)
	// Notes returns a Chat's notes of one kind, in the order of their first Put.
	Notes(key, kind string) ([]Note, error)
	// AllNotes is Notes for every key at once.
	AllNotes(kind string) ([]Note, error)
	// Kinds returns the kinds that any note has, sorted.
	Kinds() ([]string, error)
}

// Tx reads its own changes.
type Tx interface {
	Reader
	// PutChat adds or replaces a record and keeps its messages and notes.
	PutChat(Chat) error
	// RemoveChat removes a record with its messages and notes.
	RemoveChat(key string) error
	PutHold(model.Place, model.Claim) error
	MarkMade(model.Place) error
	UnmarkMade(model.Place) error

	// Append adds a message to an existing Chat and returns its ID, which is
	// above every ID that the store has given before.
	Append(key string, m Message) (id int64, err error)
	// Insert is Append for [Copy]. It keeps m.ID, which must be above the Chat's
	// other IDs and unused in the store.
	Insert(key string, m Message) error
	// Replace rewrites the message that has m.ID.
	Replace(key string, m Message) error
	RemoveMessage(key string, id int64) error
	RemoveMessages(key string) error

	// PutNote adds or replaces a note. Its Chat must exist, unless its Key is "".
	PutNote(Note) error
	RemoveNote(key, kind, id string) error
	RemoveNotes(key, kind string) error
}

var (
	// ErrNotFound means that there is no such Chat, message or note.
	ErrNotFound = errors.New("not in the store")
	// ErrDamaged means that what is stored cannot be read. A store leaves such
	// data as it found it.
	ErrDamaged = errors.New("the store is damaged")
	// ErrGone means that the store was deleted, moved or replaced while it was
	// open. It must be opened again.
	ErrGone = errors.New("the store is gone")
	// ErrNewer means that a later version wrote the store.
	ErrNewer = errors.New("the store was written by a newer codexsup")
)
