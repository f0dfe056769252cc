package model

// Ledger is the durable state as one transaction sees it. All of a step's
// changes commit together or not at all.
type Ledger interface {
	Chat(key string) (Chat, bool)
	// Users returns the Chats that have the thread as source, binding or intent.
	Users(Place) []Chat
	Put(Chat)
	Remove(key string)
	// Bindings returns the local threads that a Chat has run on.
	Bindings(key string) []Binding

	// Hold returns the latest claim on a thread that no Chat is bound to.
	Hold(Place) Claim
	PutHold(Place, Claim)
	Alive(owner string) bool

	// Made reports whether the thread was made for a Chat, and so is hidden.
	Made(Place) bool
	MarkMade(Place)
	// UnmarkMade also takes back a Condemn.
	UnmarkMade(Place)
	// Condemn notes a thread that is to be erased.
	Condemn(Binding)
	Condemned(Place) bool

	// Import is what is known of the copies of a file, by the id in its header.
	Import(Place) Imported
	PutImport(Place, Imported)

	// Sent tells the fate of an earlier Send, and whether its text is that of
	// the operation's own message.
	Sent(key, send string) (fate Delivery, sameText bool)
	// Deliver sets a Send's fate. InFlight puts the message at the end of the
	// log: the stored one with that id, or else the operation's own.
	Deliver(key, send string, fate Delivery)
	// Enqueue gives a message the fate Queued, and stores it as InFlight does.
	Enqueue(key string, message Waiting)
	// Outbox returns the enqueued messages that have no last fate, oldest first,
	// but for the Chat's Flight.
	Outbox(key string) []Waiting
	Anchor(key, message string) Anchor
	Write(key string, change Change, content Content)
}

// Content is text that an effect gave and that only the driver can read. The
// machine hands it on to a later effect or commit. It must be comparable.
type Content any

// Change is a change to a Chat that involves its text.
type Change string

// The changes that [Ledger.Write] makes. None of them gives a Send its fate.
const (
	// Mirror makes the Chat's log the history that ReadMirror or ReadSource gave.
	Mirror Change = "mirror"
	// Prefix copies the parent's messages before the anchor.
	Prefix Change = "prefix"
	// Provenance annotates a reported message with its native turn and item.
	Provenance Change = "provenance"
	// Turns appends what ReadTail or AwaitTurn gave, and hides the turns that
	// Codex has reverted.
	Turns Change = "turns"
	// Unshown ends the Send that ReadTail gave as Kept: it was interrupted, and
	// has no provenance unless Codex comes to show it.
	Unshown Change = "unshown"
	// Details stores the operation's changes outside the protocol, such as a
	// new model for an unlocked Chat.
	Details Change = "details"
	// Blank removes every message.
	Blank Change = "blank"
)
