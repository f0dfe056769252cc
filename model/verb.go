package model

// Verb is what an operation does.
type Verb string

// The operations on a Chat.
const (
	// Continue opens the Chat Key for Thread on Route, and makes it if need be.
	Continue Verb = "continue"
	// Send runs one turn on the Chat, or stores its message for the turn that runs.
	Send Verb = "send"
	// Attend serves a turn that Codex has begun by itself on the Chat's Thread,
	// for a goal or a queued message.
	Attend Verb = "attend"
	// Adopt serves the turn Send, which the Chat's node runs and nobody follows.
	Adopt Verb = "adopt"
	// Compact has Codex compact the Chat's thread.
	Compact Verb = "compact"
	// Sync brings the Chat's log up to its thread, or a pending branch up to its source.
	Sync Verb = "sync"
	// Stop keeps Codex from beginning more turns on a Chat that runs none now.
	Stop Verb = "stop"
	// Fork makes the Chat Child from the Chat's history before Message.
	Fork Verb = "fork"
	// Ask answers a side question and leaves the Chat as it is. With no Key it asks
	// of Thread on Route, for the Gateway that this node is paired to.
	Ask Verb = "ask"
	// Release frees the Chat's thread for another Codex process.
	Release Verb = "release"
	// Abandon removes a Chat that never had a binding.
	Abandon Verb = "abandon"
	// Close hands the Chat's threads back to the catalog, and removes the Chat.
	Close Verb = "close"

	// Create makes an unlocked Chat on Route.
	Create Verb = "create"
	// Delete removes an unlocked Chat, for a caller or for retention.
	Delete Verb = "delete"
	// Reset empties an unlocked Chat and moves it to Route with no thread.
	Reset Verb = "reset"
	// Rebind binds an unlocked Chat to Thread on Route, or to none.
	Rebind Verb = "rebind"
	// Remodel gives an unlocked Chat another model.
	Remodel Verb = "remodel"
)

// The operations on Thread, on Route.
const (
	// Archive moves it and its descendants out of the catalog.
	Archive Verb = "archive"
	// Unarchive brings them back.
	Unarchive Verb = "unarchive"
	// Rename gives it a title.
	Rename Verb = "rename"
	// Duplicate makes a fork of all of it that belongs to no Chat.
	Duplicate Verb = "duplicate"
	// Discard archives the fork that the Duplicate of Maker made, if nothing has
	// touched it since.
	Discard Verb = "discard"
	// Import has Codex fork a file whose header has that id, unless it has before.
	Import Verb = "import"
	// Erase deletes it from an agent's own home, once its Chat has been deleted.
	Erase Verb = "erase"
	// Free lets go of it, once this process has kept it warm for long enough.
	Free Verb = "free"
	// Relay runs one turn on it for the Gateway that this node is paired to.
	Relay Verb = "relay"
	// Exec is Relay by `codex exec resume`.
	Exec Verb = "exec"
	// Steer adds a message to the turn that another client runs on it.
	Steer Verb = "steer"
	// Interrupt stops that turn, if it is Turn or none is named.
	Interrupt Verb = "interrupt"
)

// Traits are what a driver must know of a verb.
type Traits struct {
	// Plans means that the operation loads a thread under the harness's
	// configuration, which Connect must therefore work out.
	Plans bool
	// LetsGo means that it only gives something up, and so outlasts the Chat's
	// agent and works with supervision off.
	LetsGo bool

	// refused, if set, is checked before the store is touched.
	refused func(Request) Reason
	// first is the step inside the first transaction.
	first step
}

var verbs map[Verb]Traits

// The table is filled here because its steps lead back to it.
func init() {
	verbs = map[Verb]Traits{
		Continue: {first: (*Op).lookUp, refused: mayContinue},
		Send:     {first: (*Op).admit, Plans: true},
		Attend:   {first: (*Op).openAttend},
		Adopt:    {first: (*Op).openAdopt, LetsGo: true},
		Compact:  {first: (*Op).admit, Plans: true},
		Sync:     {first: (*Op).openSync},
		Stop:     {first: (*Op).openStop, LetsGo: true},
		Fork:     {first: (*Op).classify, Plans: true},
		Ask:      {first: (*Op).openQuestion, Plans: true},
		Release:  {first: (*Op).openRelease, LetsGo: true},
		Abandon:  {first: (*Op).openAbandon, LetsGo: true},
		Close:    {first: (*Op).openClose, LetsGo: true},

		Create:  {first: (*Op).create},
		Delete:  {first: (*Op).openEdit, LetsGo: true},
		Reset:   {first: (*Op).openEdit},
		Rebind:  {first: (*Op).openEdit},
		Remodel: {first: (*Op).openEdit},

		Archive:   {first: (*Op).holdTarget, refused: mayArchive},
		Unarchive: {first: (*Op).openUnarchive, refused: onlyLocal},
		Rename:    {first: (*Op).openRename, refused: onlyLocal},
		Duplicate: {first: (*Op).openDuplicate, refused: onlyLocal},
		Discard:   {first: (*Op).openDiscard, refused: onlyLocal},
		Import:    {first: (*Op).holdOrigin, refused: onlyLocal},
		Erase:     {first: (*Op).openErase, refused: onlyLocal},
		Free:      {first: (*Op).free, LetsGo: true},
		Relay:     {first: (*Op).holdRelay, Plans: true},
		Exec:      {first: (*Op).holdRelay},
		Steer:     {first: (*Op).openControl, refused: onlyAdmin},
		Join:      {first: (*Op).openJoin, refused: MayJoin},
		Answer:    {first: (*Op).openJoin, refused: MayJoin},
		Halt:      {first: (*Op).openJoin, refused: MayJoin},
		Interrupt: {first: (*Op).openControl, refused: onlyAdmin},
	}
}

// Traits looks the verb up.
func (v Verb) Traits() Traits { return verbs[v] }

func onlyLocal(r Request) Reason {
	if r.Route.Remote() {
		return OnNode
	}
	return ""
}

func onlyAdmin(r Request) Reason {
	if !r.Admin {
		return NeedsAdmin
	}
	return ""
}
