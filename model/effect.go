package model

// Effect is the next thing that a driver must do. Native effects use the one
// physical connection that the operation leased last.
type Effect struct {
	Kind Kind
	// Route is set on Connect, and on the effects that need no Connect before
	// them: Inspect, ListDescendants, ReadMirror, AwaitUnlock and RunOnNode.
	Route  Route
	Thread string
	// Turn is the turn to cut before, stop reading at, or interrupt.
	Turn string
	// Send is the message to deliver or to look for.
	Send string
	// Selection is empty unless the effect names a model and provider.
	Selection Selection
	// Policy is the configuration under which StartTurn leaves the thread warm.
	Policy string
	// Fenced writes must not begin once the operation's authority,
	// configuration or connection is revoked. Only letting go is unfenced.
	Fenced bool
}

// Kind is the sort of an effect. Each comment names the members of [Result]
// that the driver fills in when the effect is accepted.
type Kind string

// Effects that change nothing in Codex.
const (
	// Transact runs the next step inside one store transaction: Ledger. If the
	// commit fails, the driver drops that step's Op and Effect, and steps the
	// earlier Op again with the error and no Ledger.
	Transact Kind = "transact"
	// Pause waits a moment for a brief claim to end.
	Pause Kind = "pause"
	// Connect leases the route's connection and works out the harness
	// configuration: Policy, Warm for Thread, and Shared.
	Connect Kind = "connect"
	// Inspect reads a thread afresh: Seen.
	Inspect Kind = "inspect"
	// AwaitQuiet waits a bounded time until Thread runs no turn and no other
	// process holds it: Seen, and Turn if Send is what still runs.
	AwaitQuiet Kind = "await-quiet"
	// AwaitUnlock waits a bounded time until no process at all holds Thread: Seen.Held.
	AwaitUnlock Kind = "await-unlock"
	// ListDescendants reads every spawned descendant: Descendants.
	ListDescendants Kind = "list-descendants"
	// ReadMirror reads the bounded history, before Turn if set: Marker.
	ReadMirror Kind = "read-mirror"
	// ReadTail reads the finished turns after Turn: Marker, Found, Kept, and Seen.Active.
	ReadTail Kind = "read-tail"
	// Observe reads the thread's durable Selection and, if Turn is set, the
	// Lineage that a cut before it must have.
	Observe Kind = "observe"
	// ReadBack reads a fresh fork: Lineage.
	ReadBack Kind = "read-back"
	// AwaitAcceptance waits until Codex reports the user's item: Found.
	AwaitAcceptance Kind = "await-acceptance"
	// AwaitTurn serves the running turn to its end: Marker.
	AwaitTurn Kind = "await-turn"
	// Retire takes the connection from new work; it closes when its turns end.
	Retire Kind = "retire"
	// Done ends the operation, whose claims end with it. See [Op.Verdict].
	Done Kind = "done"
)

// Native writes. Each ends in one of the four outcomes.
const (
	// Probe makes an ephemeral fork with no model override: Thread, Selection.
	Probe Kind = "probe"
	// Start makes a durable thread: Thread, Selection.
	Start Kind = "start"
	// StartSide makes an ephemeral, read-only thread: Thread.
	StartSide Kind = "start-side"
	// ForkThread makes a durable fork before Turn: Thread, Selection.
	ForkThread Kind = "fork-thread"
	// ForkSide makes an ephemeral, read-only fork: Thread.
	ForkSide Kind = "fork-side"
	// Resume loads a thread: Fresh.
	Resume Kind = "resume"
	// InjectMirror gives a new thread the Chat's history.
	InjectMirror Kind = "inject-mirror"
	// Refresh appends the current developer policy.
	Refresh Kind = "refresh"
	// StartTurn delivers Send.
	StartTurn Kind = "start-turn"
	// CompactThread starts a compaction turn.
	CompactThread Kind = "compact-thread"
	// InterruptTurn stops Turn.
	InterruptTurn Kind = "interrupt-turn"
	// Unsubscribe lets go of Thread, if this process has it loaded.
	Unsubscribe Kind = "unsubscribe"
	// ArchiveThread moves Thread and its descendants out of the catalog.
	ArchiveThread Kind = "archive-thread"
	// RunOnNode runs Send on a paired node and waits for its end. Accepted
	// means that the node took the message, however the turn ended.
	RunOnNode Kind = "run-on-node"
)

// Outcome is how an effect ended.
type Outcome string

// A failed read is Refused, and a write may also be [Uncertain].
const (
	Accepted Outcome = ""
	// Refused was answered with an error and changed nothing.
	Refused Outcome = "refused"
	// NotSent never left this process.
	NotSent Outcome = "not sent"
)

// Uncertain means that a write may have been done. It is never repeated. The
// word is an effect's [Outcome], an operation's [Reason] and a message's [Delivery].
const Uncertain = "uncertain"

// Result is what came of an effect.
type Result struct {
	Outcome Outcome
	// Err is handed back in the [Verdict] if it is what ends the operation.
	Err    error
	Ledger Ledger

	Thread      string
	Turn        string
	Selection   Selection
	Seen        Sighting
	Descendants []Sighting
	Lineage     Lineage

	// Policy fingerprints the harness configuration as it is now, and Warm the
	// one under which this connection has the thread loaded, if it has.
	Policy, Warm string
	// Shared means that other clients may use the same App Server.
	Shared bool
	// Fresh means that Codex reported the thread unloaded before this resume,
	// which is the only proof that the configuration was applied.
	Fresh bool
	// Marker is the newest finished turn.
	Marker string
	// Found means that the Send is in the thread.
	Found bool
	// Kept means that no turn shows the Send, yet the thread's rollout has its
	// text, as when Codex was killed while the turn began.
	Kept bool
}

func (r Result) failed() bool { return r.Outcome != Accepted }

// Selection is a model and its provider.
type Selection struct{ Model, Provider string }

// Sighting is a fresh reading of a thread.
type Sighting struct {
	Thread                         string
	Missing, Archived, Interactive bool
	// Loaded, Active and Errored are the status in the App Server that was asked.
	Loaded, Active, Errored bool
	// Held means that another process has the writer lock.
	Held bool
}

// Lineage is what makes a fork the exact cut of its parent.
type Lineage struct {
	Parent string
	// Last is the newest turn that the fork keeps.
	Last string
	// Tools fingerprints the tool declarations.
	Tools string
}
