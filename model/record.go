package model

import "cmp"

// Chat is the durable protocol state of one Chat.
type Chat struct {
	Key   string
	Agent string
	// Locked is the Codex-only model lock. It is set at creation and never cleared.
	Locked bool
	State  State
	Route  Route
	// Mode is set at creation too, and only for a locked Chat.
	Mode Mode
	// Source is the catalog thread that the Chat was continued from.
	Source string
	// Thread is the committed binding.
	Thread string
	// Intent is a thread that was made for this Chat and is not bound yet.
	Intent string
	Claim  Claim
	// Flight is the Send whose fate the log does not hold yet.
	Flight string
	// Attending names a turn that no stored message began, until the log has it:
	// a compaction, or one that Codex began by itself.
	Attending string
	// Detached means that the running turn belongs to the Chat's node. It goes on
	// when its claim ends, and only an [Adopt] settles it.
	Detached bool
	// Marker is the newest native turn that the log accounts for.
	Marker string
	// Refreshed is the policy that a fork was given at creation. It stands in
	// for the refresh of the first load until any turn follows it.
	Refreshed string
}

// Running names the turn that the log does not hold yet. It runs for as long as
// its claim lives, and must be settled after that.
func (c Chat) Running() string { return cmp.Or(c.Attending, c.Flight) }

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

// Binding is a thread that a Chat runs on, or once did.
type Binding struct {
	Route  Route
	Thread string
	// Private means that it is in an agent's own home, inside the state folder.
	Private bool
}

// Place is where the thread is.
func (b Binding) Place() Place { return Place{b.Route.Host, b.Thread} }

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

// The fates of a Send. The zero value is a Send that was never recorded. One
// that cannot be looked for is [Uncertain], and is never sent again.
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

// Waiting is a message that was stored while a turn ran, and has no last fate yet.
type Waiting struct {
	Send string
	// Fate is Queued, or InFlight for a steer that has left.
	Fate Delivery
	// Steer means that it is to join the running turn, and not to follow it.
	Steer bool
	// Admin is whether its sender had that scope.
	Admin bool
}

// Anchor is what the log attests about the message that a fork cuts before.
type Anchor struct {
	Found, User bool
	// Imported messages came from the source; others from the bound thread.
	Imported bool
	// Steered messages joined a turn that had already begun.
	Steered bool
	// Turn is the native turn, empty when the message has no provenance.
	Turn string
	Opener
}

// Opener identifies a user message by its native item, or else by its client id.
// Text is never compared: the same words may begin many turns.
type Opener struct{ Item, Send string }

// began reports whether the anchor is the message that Codex shows as the first
// of its turn.
func (a Anchor) began(first Opener) bool {
	return first.Item != "" && (first.Item == a.Item || a.Send != "" && first.Send == a.Send)
}

func live(l Ledger, c Claim) bool { return c.Owner != "" && l.Alive(c.Owner) }
