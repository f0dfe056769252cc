package api

// Change is one step of a [Supervisor.Watch].
type Change struct {
	Type     ChangeType `json:"type"`
	HostID   string     `json:"hostId,omitzero"`
	ThreadID string     `json:"threadId,omitzero"`
	// Session is the row as it is now, when it was added or changed.
	Session *Session `json:"session,omitzero"`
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
)
