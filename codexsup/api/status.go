package api

// StatusQuery selects the hosts of an [Overview]. The zero value is all of them.
type StatusQuery struct {
	Agent   string   `json:"agentId,omitzero"`
	HostIDs []string `json:"hostIds,omitzero"`
}

// Overview is everything that waits, works, or has ended within the last hour.
type Overview struct {
	// Items are in the order of the [WorkState] constants. What has waited or
	// worked the longest comes first, as does what has ended last.
	Items []Work `json:"items"`
	// Changed is what a bot acts on. In a watch it has each step since the
	// Overview before, oldest first: an item that came to another state, that
	// waits for something new, or whose next turn ended. Items may have moved on since.
	Changed []Work `json:"changed,omitempty"`
	// Errors are the hosts whose threads are missing from Items.
	Errors []HostFailure `json:"errors,omitempty"`
}

// HostFailure says why nothing is known of a host.
type HostFailure struct {
	HostID string `json:"hostId"`
	Label  string `json:"label"`
	Error  *Error `json:"error"`
}

// Work is how the latest turn of a thread or Chat stands. The threads that it
// has spawned count as part of it.
type Work struct {
	HostID    string `json:"hostId"`
	HostLabel string `json:"hostLabel,omitzero"`
	ThreadID  string `json:"threadId,omitzero"`
	// SessionKey is set for a Chat.
	SessionKey string    `json:"sessionKey,omitzero"`
	TurnID     string    `json:"turnId,omitzero"`
	Name       string    `json:"name,omitzero"`
	Cwd        string    `json:"cwd"`
	State      WorkState `json:"state"`
	// Since is when it came to its state, in Unix seconds.
	Since int64 `json:"since"`
	// Doing is a few words for a person, such as "needs approval". It holds no transcript text.
	Doing string `json:"doing"`
	// Detail is transcript text, of 500 bytes at most: the start of the command,
	// the error or the last message.
	Detail string `json:"detail,omitzero"`
	// WaitID tells one wait of an item from the next. It is not the id of a [Request].
	WaitID string `json:"waitId,omitzero"`
	// Joinable is true while Codex's daemon runs the turn, so that [Supervisor.Join] reaches it.
	Joinable bool `json:"joinable,omitzero"`
}

// WorkState is the state of a [Work].
type WorkState string

// The states, the most pressing first.
const (
	// WorkWaiting needs a person's approval or answer.
	WorkWaiting WorkState = "waiting"
	WorkWorking WorkState = "working"
	// WorkFailed ended with an error, or its process died.
	WorkFailed WorkState = "failed"
	// WorkFinished completed, or was stopped.
	WorkFinished WorkState = "finished"
	// WorkUnknown may be either waiting or working: without Codex's daemon, a
	// command that needs approval looks like one that runs.
	WorkUnknown WorkState = "unknown"
)
