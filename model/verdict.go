package model

import "cmp"

// Verdict is how an operation ended. The zero value is success.
type Verdict struct {
	Reason Reason
	// Subject is the Chat, thread or provider that stands in the way, and Was what
	// was expected in its place. After a success it is the thread that a Duplicate
	// or an Import made, or the turn that was steered or interrupted.
	Subject, Was string
	// Earlier means that the thread was made by an earlier Import.
	Earlier bool
	// Unconfirmed means that the request of an Answer is settled, and that nothing shows by whom.
	Unconfirmed bool
	// Err is the failed effect's error when Reason is Failed or Uncertain.
	Err error
	// Next is a queued message to which the Chat's claim has passed. The driver
	// begins its Send at once, with the same owner.
	Next Waiting
}

// Reason is why an operation did not do what was asked.
type Reason string

// The reasons for a refusal or failure.
const (
	Failed Reason = "failed" // an effect failed and nothing is in doubt
	// Repeated is no failure: the Send has run, or is running, already.
	Repeated Reason = "repeated"
	// Enqueued is none either: the message is stored for the turn that runs.
	Enqueued Reason = "enqueued"

	NeedsAdmin  Reason = "needs-admin"
	Sandboxed   Reason = "sandboxed"
	SwitchedOff Reason = "switched-off"
	Unconfirmed Reason = "unconfirmed"

	NoChat     Reason = "no-chat"
	ChatBusy   Reason = "chat-busy"
	ChatLocked Reason = "chat-locked"
	NotReady   Reason = "not-ready"
	Unbound    Reason = "unbound"
	HasBinding Reason = "has-binding"
	OnNode     Reason = "on-node"
	// Away is a turn that its node runs while no Gateway follows it.
	Away Reason = "away"
	// Left is such a turn, as its Gateway shuts down.
	Left       Reason = "left"
	KeyReused  Reason = "key-reused"
	OutboxFull Reason = "outbox-full"

	ProviderChange Reason = "provider-change"

	NoThread       Reason = "no-thread"
	ThreadArchived Reason = "thread-archived"
	NotInteractive Reason = "not-interactive"
	OwnThread      Reason = "own-thread"
	ThreadActive   Reason = "thread-active"
	ThreadErrored  Reason = "thread-errored"
	KeptInError    Reason = "kept-in-error"
	ThreadBound    Reason = "thread-bound"
	HeldElsewhere  Reason = "held-elsewhere"
	NotArchived    Reason = "not-archived"
	NoTurn         Reason = "no-turn"
	OtherTurn      Reason = "other-turn"

	RemoteArchive    Reason = "remote-archive"
	AlreadyArchived  Reason = "already-archived"
	BranchPending    Reason = "branch-pending"
	DescendantActive Reason = "descendant-active"

	NoMessage      Reason = "no-message"
	NotUserMessage Reason = "not-user-message"
	NoProvenance   Reason = "no-provenance"
	SteeredMessage Reason = "steered-message"
	Reverted       Reason = "reverted"
	OtherTools     Reason = "other-tools"
	CutShort       Reason = "cut-short"
	WrongCut       Reason = "wrong-cut"
	WrongSelection Reason = "wrong-selection"
)

// absent is why the thread cannot be used at all, if it cannot.
func (s Sighting) absent() Reason {
	switch {
	case s.Missing:
		return NoThread
	case s.Archived:
		return ThreadArchived
	}
	return ""
}

// busy is why the thread cannot be written now, if it cannot.
func (s Sighting) busy() Reason {
	switch {
	case s.Active:
		return ThreadActive
	case s.Held:
		return HeldElsewhere
	}
	return ""
}

// Ineligible is why a catalog row can be neither continued nor archived, or
// "" if it can. Another holder does not count: a branch only reads its source.
func (s Sighting) Ineligible() Reason {
	switch {
	case s.absent() != "":
		return s.absent()
	case !s.Interactive:
		return NotInteractive
	case s.Active:
		return ThreadActive
	case s.Errored:
		return ThreadErrored
	}
	return ""
}

// Unwritable is why a catalog row can be neither archived nor run on, or "" if
// it can.
func (s Sighting) Unwritable() Reason { return cmp.Or(s.Ineligible(), s.busy()) }
