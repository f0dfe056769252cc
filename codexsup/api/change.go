package api

// Change is one step of a [Supervisor.Watch].
type Change struct {
	Type     ChangeType `json:"type"`
	HostID   string     `json:"hostId,omitzero"`
	ThreadID string     `json:"threadId,omitzero"`
	// Session is the row as it is now, when it was added or changed.
	Session *Session `json:"session,omitzero"`
	// Work is the step that a thread or Chat has taken, for [ChangeStatus].
	Work *Work `json:"work,omitzero"`
}

// ChangeType is the kind of a [Change].
type ChangeType string

// The kinds of change.
const (
	// ChangeReady comes first. A List made after it misses nothing.
	ChangeReady   ChangeType = "ready"
	ChangeAdded   ChangeType = "added"
	ChangeChanged ChangeType = "changed"
	ChangeRemoved ChangeType = "removed"
	// ChangeResync asks the watcher to list the host again: it came or went,
	// or the watcher fell too far behind.
	ChangeResync ChangeType = "resync"
	// ChangeStatus is one of [Overview.Changed], such as a turn that needs
	// approval or has finished. It comes only with [Query.Status].
	ChangeStatus ChangeType = "status"
)

// EventReverted tells a follower that turns which it was shown may be gone, as
// after a revert. Read the transcript again. The newest turn follows from its start.
const EventReverted EventType = "reverted"
