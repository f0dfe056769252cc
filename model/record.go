package model

// Chat is the durable protocol state of one Chat.
type Chat struct {
	Key   string
	Agent string
	// Locked is the Codex-only model lock. It is set at creation and never cleared.
	Locked bool
	State  State
	Route  Route
	// Source is the catalog thread that the Chat was continued from.
	Source string
	// Thread is the committed binding.
	Thread string
	// Intent is a thread that was made for this Chat and is not bound yet.
	Intent string
	Claim  Claim
	// Flight is the Send whose fate the log does not hold yet.
	Flight string
	// Marker is the newest native turn that the log accounts for.
	Marker string
	// Refreshed is the policy that a fork was given at creation. It stands in
	// for the refresh of the first load until any turn follows it.
	Refreshed string
}

// State is how far a Chat has come towards a binding.
type State string

// The states of a Chat.
const (
	// Initializing is a message fork that is being made.
	Initializing State = "initializing"
	// Pending has no thread yet; its first turn makes one.
	Pending State = "pending"
	// Ready has a committed binding.
	Ready State = "ready"
	// NonReady is a fork whose maker ended without knowing what Codex had
	// done. It is derived by [Chat.Standing] and never stored.
	NonReady State = "non-ready"
	// Blocked and Dead are only shown. They say what the driver found outside the
	// store: an obstacle that can be mended, and a thread or node that is gone.
	Blocked State = "blocked"
	Dead    State = "dead"
)

// Standing is the Chat's state, given whether its claim's owner still lives.
func (c Chat) Standing(claimAlive bool) State {
	// The maker's claim is never brief. A brief one is there to remove the fork.
	if c.State == Initializing && (!claimAlive || c.Claim.Brief) {
		return NonReady
	}
	return c.State
}

// Route is where a Chat's threads live and how they are reached.
type Route struct {
	// Host is a Codex home or a paired node.
	Host string
	// Connection identifies the App Server connection. It is empty for a node.
	Connection string
}

// Remote reports whether the route leads to a paired node.
func (r Route) Remote() bool { return r.Connection == "" }

// Place names one thread on one host.
type Place struct{ Host, Thread string }

// Claim gives one operation the sole use of a Chat or thread. It is never
// cleared and never expires: it counts for as long as its owner lives, so an
// operation that ends and one that crashes let go in the same way.
type Claim struct {
	Owner string
	// Brief claims run no turn, so others wait for them instead of refusing.
	Brief bool
}

// Delivery is what is known of a Send.
type Delivery string

// The fates of a Send. The zero value is a Send that was never recorded.
const (
	// Queued is stored, and waits to join the running turn or to follow it.
	Queued Delivery = "queued"
	// InFlight may or may not have reached Codex.
	InFlight Delivery = "sending"
	// Delivered is in the thread.
	Delivered Delivery = "delivered"
	// Undelivered was not found in the thread, and may be sent again.
	Undelivered Delivery = "undelivered"
)

// Anchor is what the log attests about the message that a fork cuts before.
type Anchor struct {
	Found, User bool
	// Imported messages came from the source; others from the bound thread.
	Imported bool
	// Steered messages joined a turn that had already begun.
	Steered bool
	// Turn is the native turn, empty when the message has no provenance.
	Turn string
}

// Content names a change to a Chat whose text only the driver holds.
type Content string

// The changes that [Ledger.Write] makes.
const (
	// Mirror appends the history that ReadMirror gave.
	Mirror Content = "mirror"
	// Prefix copies the parent's messages before the anchor.
	Prefix Content = "prefix"
	// Provenance annotates the Send in flight with its native turn and item.
	Provenance Content = "provenance"
	// Turns appends what ReadTail, AwaitTurn or RunOnNode gave. A Send that is
	// among them becomes Delivered.
	Turns Content = "turns"
	// Unshown ends the Send that ReadTail gave as Kept: it was interrupted, and
	// has no provenance unless Codex comes to show it.
	Unshown Content = "unshown"
	// Details stores the operation's changes outside the protocol, such as a
	// new model for an unlocked Chat.
	Details Content = "details"
	// Blank removes every message.
	Blank Content = "blank"
)

// Ledger is the durable state as one transaction sees it. All of a step's
// changes commit together or not at all.
type Ledger interface {
	Chat(key string) (Chat, bool)
	// Users returns the Chats that have the thread as source, binding or intent.
	Users(Place) []Chat
	Put(Chat)
	Remove(key string)

	// Hold returns the latest claim on a thread that no Chat is bound to.
	Hold(Place) Claim
	PutHold(Place, Claim)
	Alive(owner string) bool

	// Made reports whether the thread was ever recorded as an intent.
	Made(Place) bool
	MarkMade(Place)

	// Sent tells the fate of an earlier Send, and whether its text is that of
	// the operation's own message.
	Sent(key, send string) (fate Delivery, sameText bool)
	// Deliver sets a Send's fate. InFlight puts the operation's message at the
	// end of the log, in place of an undelivered one with the same id.
	Deliver(key, send string, fate Delivery)
	Anchor(key, message string) Anchor
	Write(key string, content Content)
}

func live(l Ledger, c Claim) bool { return c.Owner != "" && l.Alive(c.Owner) }
