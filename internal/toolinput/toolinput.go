// Package toolinput has the agent tools' inputs. The Supervisor decodes into
// them, and the schemas that a model sees are made from them.
package toolinput

// The limits on a tool's input.
const (
	// MaxStoredSessions bounds [SessionsList.MaxStored].
	MaxStoredSessions = 1000
	// MaxThreadsPage bounds [Threads.Limit].
	MaxThreadsPage = 100
)

// SessionsList is the input of codex_sessions_list.
type SessionsList struct {
	IncludeStored bool `json:"include_stored,omitzero" jsonschema:"Add stored threads that are not loaded, newest first."`
	MaxStored     *int `json:"max_stored_sessions,omitzero" jsonschema:"How many stored threads to add for each endpoint. Default 200."`
}

// Session names a thread for a compatibility tool.
type Session struct {
	ThreadID   string `json:"thread_id" jsonschema:"The whole thread id."`
	EndpointID string `json:"endpoint_id,omitzero" jsonschema:"Needed only if several endpoints know the thread."`
}

// SessionRead is the input of codex_session_read.
type SessionRead struct {
	Session
	IncludeTurns bool `json:"include_turns,omitzero" jsonschema:"Add the newest turns."`
}

// SessionSend is the input of codex_session_send.
type SessionSend struct {
	Session
	Text string `json:"text" jsonschema:"The message to add to the running turn."`
	Mode string `json:"mode,omitzero" jsonschema:"auto and steer both steer. start is always refused."`
}

// SessionInterrupt is the input of codex_session_interrupt.
type SessionInterrupt struct {
	Session
	TurnID string `json:"turn_id,omitzero" jsonschema:"Interrupt only if this is the running turn."`
}

// Threads is the input of codex_threads.
type Threads struct {
	Action       string `json:"action"`
	ThreadID     string `json:"thread_id,omitzero" jsonschema:"The whole thread id, for every action but list."`
	Archived     bool   `json:"archived,omitzero" jsonschema:"list: the archived threads instead."`
	Cursor       string `json:"cursor,omitzero" jsonschema:"list: the nextCursor of the page before."`
	Limit        *int   `json:"limit,omitzero" jsonschema:"list: the size of a page. Default 20."`
	Search       string `json:"search,omitzero" jsonschema:"list: text in the first prompt, or in a name given in Codex; letter case counts. Needs raw transcript access."`
	IncludeTurns bool   `json:"include_turns,omitzero" jsonschema:"read: add the newest turns. Needs raw transcript access."`
	Attach       *bool  `json:"attach,omitzero" jsonschema:"fork: move the calling Chat to the fork when this turn ends. Default true in a Chat; a locked Chat must pass false."`
	Name         string `json:"name,omitzero" jsonschema:"rename: the new name."`
	Confirm      bool   `json:"confirm,omitzero" jsonschema:"archive: must be true, and says that no other Codex client is using the thread."`
}
