package check

import (
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
)

const (
	processes       = 2
	slots           = 3 // operations in flight at once
	connsPerProcess = slots
	maxTurns        = 12
	maxRows         = 16
)

// In every id, zero means none.
type (
	threadID uint8
	chatID   uint8
	connID   uint8
	ownerID  uint8
	// A message is one user message, and names the turn that it began.
	message uint8
	policy  uint8
	// A pair is a model and its provider.
	pair uint8
)

const (
	source threadID = iota + 1
	// spawned is a descendant of source.
	spawned
	// remote lives on the paired node.
	remote
	firstDurable
	firstEphemeral = firstDurable + 12
	threadLimit    = firstEphemeral + 2*slots
	// newest stands, in a request, for the last durable thread that Codex made.
	newest = threadLimit
)

// threadSet has bit n for thread n.
type threadSet uint32

const (
	everyThread threadSet = 1<<threadLimit - 1
	madeThreads threadSet = 1<<firstEphemeral - 1<<firstDurable
)

const (
	branchChat chatID = iota + 1
	plainChat
	nodeChat
	firstFork
	secondFork
	chatLimit
)

const (
	// peer is another client of the shared App Server, and names that server.
	peer connID = processes*connsPerProcess + 1 + iota
	// desktop is a Codex process with an App Server of its own.
	desktop
)

const (
	sourceMessage message = 1
	firstForeign  message = 64
	// attended names a turn that no message began.
	attended message = 126
	// trialMessage is the Send that shows that a Chat is not stuck.
	trialMessage message = 127
)

const (
	configuredPair pair = iota + 1
	sourcePair
	// foreignPair is what another client changes a thread to.
	foreignPair
	// strayPair is what a faulty Codex reports in place of the pair named.
	strayPair
)

// formerOwner replaces a dead owner in a Chat's claim, so that states which
// differ only in who had it last are one state.
const formerOwner ownerID = 255

// state is the whole world. It holds no pointer, so it is copied by
// assignment and identified by its bytes.
type state struct {
	// at is where the machine of each operation stands.
	at   [slots]position
	late [slots]lateWrite

	ops     [slots]operation
	threads [threadLimit]thread
	chats   [chatLimit]chat
	conns   [peer]connState
	config  [processes]policy
	// begun counts the operations that each slot has held.
	begun    [slots]uint8
	foreigns uint8
	shared   bool
	torn     tornTurn

	// faults is what is left of the budget, and waiting has a bit for each
	// operation of the case that has not begun.
	faults, waiting uint8
}

func initialState() state {
	s := state{config: [processes]policy{1, 1}}
	for _, id := range []threadID{source, spawned, remote} {
		s.threads[id] = thread{kind: stored, model: sourcePair, turns: [maxTurns]message{sourceMessage}, length: 1, finished: 1}
	}
	return s
}

func (s *state) fingerprint() xxh3.Uint128 {
	return xxh3.Hash128(unsafe.Slice((*byte)(unsafe.Pointer(s)), unsafe.Sizeof(*s)))
}

// lateWrite has reached an App Server that may yet perform it.
type lateWrite struct {
	at     position
	conn   connID
	policy policy
	_      [2]byte // no padding of unknown content
}

type connState uint8

const (
	closed connState = iota
	current
	// retired takes no new work. A crashed process's connections end so too.
	retired
	// severed has lost its App Server and is still leased.
	severed
)

type threadKind uint8

const (
	unused threadKind = iota
	stored
	// unsaved has no file until something is injected.
	unsaved
	ephemeral
	// vanished was unloaded without a file.
	vanished
)

type thread struct {
	// What Codex knows.
	kind             threadKind
	archived         bool
	parent           threadID
	model            pair
	turns            [maxTurns]message
	length, finished uint8
	subscribers      uint8
	// runner is the App Server that runs a turn, and foreign is whether
	// another client began it.
	runner  connID
	foreign bool
	// goal means that Codex may begin turns by itself, and own that it began this one.
	goal, own bool
	// commands have outlived the turn that was interrupted.
	commands bool
	// errored means that its last turn failed on the shared App Server, which
	// keeps it loaded for a while after its last client has left.
	errored bool

	// What each process knows.
	table [processes]struct {
		conn connID
		warm policy
		// stirred means that events of a turn of Codex's own wait to be read.
		stirred bool
	}

	// What the store knows.
	hold            claim
	made, condemned bool

	// What only the invariants read.
	maker, duplicator ownerID
	intentOf          chatID
	everBound         bool
	injected          bool
	cleanedUp         bool
	lateLoss          bool
	lastPolicy        policy
	// additions counts refreshes and turns up to two.
	additions uint8
	load      load
}

// load is what has happened to a thread since Codex last loaded it.
type load struct {
	started, unacknowledged bool
	policy                  policy
	refreshes               uint8
}

func (t *thread) history() []message { return t.turns[:t.length] }

// through is the number of turns up to and including m, or 0 without it.
func (t *thread) through(m message) uint8 {
	n := t.length
	for n > 0 && t.turns[n-1] != m {
		n--
	}
	return n
}

// last is the newest of the first n turns.
func (t *thread) last(n uint8) message {
	if n == 0 {
		return 0
	}
	return t.turns[n-1]
}

func (t *thread) gone() bool { return t.kind == unused || t.kind == vanished || t.archived }

type claim struct {
	owner ownerID
	brief bool
}

// record is a model.Chat in small numbers.
type record struct {
	exists, locked, detached  bool
	mode, state, route        uint8
	source, thread, intent    threadID
	claim                     claim
	flight, attending, marker message
	refreshed                 policy
}

type chat struct {
	record
	rows   [maxRows]row
	length uint8

	// inherited is how many turns the thread had when it was bound.
	inherited uint8
	// stranded means that the fork's maker lost a reply, a commit or its life.
	stranded bool
}

// row is a user message in a Chat's log.
type row struct {
	message message
	fate    uint8
	marks   mark
}

type mark uint8

const (
	imported mark = 1 << iota
	// attested has a native turn as its provenance.
	attested
	// answered has the rest of its turn in the log.
	answered
	// earlier dates from before the present binding.
	earlier
	// enqueued was stored while a turn ran, steers to join that turn, and byAdmin by an admin.
	enqueued
	steers
	byAdmin
)

func (c *chat) log() []row { return c.rows[:c.length] }

func (c *chat) find(m message) int {
	return slices.IndexFunc(c.log(), func(r row) bool { return r.message == m })
}

func (c *chat) add(r row) {
	c.rows[c.length] = r
	c.length++
}

// operation is what the driver and the invariants keep of one in flight.
type operation struct {
	request
	owner   ownerID
	lease   connID
	route   uint8
	policy  policy
	revoked bool
	// turn is the thread on which it began a turn that it still serves.
	turn threadID
	read span
	// reported is the message that Codex last showed it.
	reported message

	// What only the invariants read.
	probe    threadID
	observed pair
	// sawQuiet is the thread that it last read as running no turn.
	sawQuiet   threadID
	mustRetire bool
	// opened means that its Chat was there in one of its transactions.
	opened bool
	// sawBusy means that it read of a running or held thread that it would archive.
	sawBusy bool
	// leftArchived means that its unarchive left a descendant behind, which is still to come back.
	leftArchived bool
	// mustInterrupt means that it has found a turn on the thread that it leaves.
	mustInterrupt, interrupted bool
	// ran means that it has served a turn, and stopped that a caller asked it to stop.
	ran, stopped bool
	// wish is the stop, shutdown or answer that it has heard of and not yet passed on.
	wish fault
	// excused means that Codex has failed a step of that stop.
	excused bool
	// sourcePair is what it last read of its Chat's source.
	sourcePair pair
	// doubted is the kind of its last uncertain write.
	doubted uint8
}

// span is the turns that an operation has read and may write to the log.
type span struct {
	thread   threadID
	from, to uint8
}

func (s *state) alive(owner ownerID) bool {
	return owner != 0 && slices.ContainsFunc(s.ops[:], func(op operation) bool { return op.owner == owner })
}

func (s *state) idle() bool { return s.at == [slots]position{} }
