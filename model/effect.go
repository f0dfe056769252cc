package model

// Effect is the next thing that a driver must do. Native effects use the one
// physical connection that the operation leased last.
type Effect struct {
	Kind Kind
	// Route is set on Connect, and on the effects that need no Connect before
	// them. Those go over the connection that only reads, or to a node.
	Route  Route
	Thread string
	// Turn is the turn to cut before, stop reading at, steer or interrupt. For the
	// last two it is empty when it is the operation's own.
	Turn string
	// Send is the message to deliver or to look for.
	Send string
	// Selection is empty unless the effect names a model and provider.
	Selection Selection
	// Policy is the configuration under which StartTurn leaves the thread warm.
	Policy string
	// Fenced writes must not begin once the operation's authority,
	// configuration or connection is revoked. Only letting go, stopping and
	// answering are unfenced.
	Fenced bool
	// Content is the answer for Reply, or a steer that is in no record.
	Content Content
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
	// configuration: Policy and Shared, and for Thread, Warm, Stale and Stirred.
	Connect Kind = "connect"
	// ConnectAlone leases a connection that ends with the operation, and with it
	// all that it has loaded.
	ConnectAlone Kind = "connect-alone"
	// FindCopy looks for a thread that was forked from the file Thread: Thread, and
	// Found if it is whole. Short of that, it outwaits each earlier App Server.
	FindCopy Kind = "find-copy"
	// Inspect reads a thread afresh: Seen, Selection.
	Inspect Kind = "inspect"
	// AwaitQuiet waits a bounded time until Thread runs no turn and no other
	// process holds it: Seen, and Turn if Send is what still runs.
	AwaitQuiet Kind = "await-quiet"
	// AwaitUnlock waits a bounded time until Codex itself could resume Thread: Seen.Held.
	AwaitUnlock Kind = "await-unlock"
	// ListDescendants reads every spawned descendant, archived ones too: Descendants.
	ListDescendants Kind = "list-descendants"
	// ReadMirror reads the bounded history, before Turn if set: Marker, Opener, Content.
	ReadMirror Kind = "read-mirror"
	// ReadSource reads a pending Chat's source again: Seen, Selection, and Changed
	// with Content if its mirror would now be another.
	ReadSource Kind = "read-source"
	// ReadTail reads the finished turns after Turn: Marker, Arrived, Kept, Blind,
	// Content and Seen.Active.
	ReadTail Kind = "read-tail"
	// Observe reads the thread's durable Selection and, if Turn is set, the
	// Lineage that a cut before it must have, its Opener, and Tools.
	Observe Kind = "observe"
	// ReadBack reads a fresh fork: Lineage.
	ReadBack Kind = "read-back"
	// AwaitTurn passes the running turn's events on until there is News. For a
	// turn on a node, the outcome of a failure is that of RunOnNode.
	AwaitTurn Kind = "await-turn"
	// ReadGoal says whether Thread has a goal that starts turns: Found.
	ReadGoal Kind = "read-goal"
	// FindTurn names the turn that Thread is running, if any: Turn.
	FindTurn Kind = "find-turn"
	// FindLoaded names the next of Thread's descendants that this process has
	// loaded, or else Thread itself: Thread, and Turn if that is still to be
	// stopped. It asks Codex nothing and never fails.
	FindLoaded Kind = "find-loaded"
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
	// ForkThread makes a durable fork, before Turn if set: Thread, Selection.
	ForkThread Kind = "fork-thread"
	// ForkWhole makes a durable, read-only fork with the user's own settings: Thread.
	ForkWhole Kind = "fork-whole"
	// ForkFile makes a durable thread from the file Thread: Thread.
	ForkFile Kind = "fork-file"
	// NameCopy gives that thread the file's name, if it has none.
	NameCopy Kind = "name-copy"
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
	// SteerTurn adds a message to Turn.
	SteerTurn Kind = "steer-turn"
	// Reply answers one of the running turn's requests.
	Reply Kind = "reply"
	// PauseGoal keeps Thread's goal from starting more turns.
	PauseGoal Kind = "pause-goal"
	// EndCommands ends the commands that the operation's turn has left running.
	EndCommands Kind = "end-commands"
	// InterruptTurn stops Turn.
	InterruptTurn Kind = "interrupt-turn"
	// Unsubscribe lets go of Thread, if this process has it loaded.
	Unsubscribe Kind = "unsubscribe"
	// ArchiveThread moves Thread and its descendants out of the catalog.
	ArchiveThread Kind = "archive-thread"
	// UnarchiveThread brings Thread back.
	UnarchiveThread Kind = "unarchive-thread"
	// RenameThread gives Thread the operation's title.
	RenameThread Kind = "rename-thread"
	// DeleteThread removes Thread and its descendants for good.
	DeleteThread Kind = "delete-thread"
	// ExecTurn runs Send in a Codex process of its own, and waits for its end.
	ExecTurn Kind = "exec-turn"
	// RunOnNode begins Send's turn on a paired node.
	RunOnNode Kind = "run-on-node"
)

// News is why AwaitTurn came back. Each comment names the members of [Result]
// that come with it.
type News string

// The kinds of news.
const (
	// Ended is the turn's end: Marker, Arrived, Completed, Missed, Commands, Content.
	Ended News = ""
	// Reported is a user message that Codex has put in the thread: Send, Content.
	Reported News = "reported"
	// Answered is an answer to one of the turn's requests: Content.
	Answered News = "answered"
	// Cancelled is such an answer that also ends the turn: Content.
	Cancelled News = "cancelled"
	// Steered means that a steer waits: in the outbox, or else as Content.
	Steered News = "steered"
	// Stopped is a caller's wish to stop, and Closing that of the host's shutdown.
	Stopped News = "stopped"
	Closing News = "closing"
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

	Content Content
	News    News

	Thread, Turn, Send string
	Opener             Opener
	// Tools fingerprints the tools that a thread was declared with.
	Tools       string
	Selection   Selection
	Seen        Sighting
	Descendants []Sighting
	Lineage     Lineage

	// Policy fingerprints the harness configuration as it is now, and Warm the
	// one under which this connection has the thread loaded, if it has.
	Policy, Warm string
	// Stale means that this process has the thread on another connection, or
	// that Codex has unloaded it.
	Stale bool
	// Stirred means that Codex has begun a turn on the warm thread by itself.
	Stirred bool
	// Shared means that other clients may use the same App Server.
	Shared bool
	// Fresh means that Codex reported the thread unloaded before this resume,
	// which is the only proof that the configuration was applied.
	Fresh bool
	// Marker is the newest finished turn.
	Marker string
	// Arrived has the client id of each user message in the turns that were read.
	Arrived []string
	// Kept means that no turn shows the Send, yet the thread's rollout has its
	// text, as when Codex was killed while the turn began. Blind means that the
	// rollout could not be read to tell.
	Kept, Blind bool
	// Completed means that the turn was neither interrupted nor failed, Missed
	// that events of an earlier turn came before it, and Commands that it was
	// interrupted with commands under way.
	Completed, Missed, Commands bool
	Found, Changed              bool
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
