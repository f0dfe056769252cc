package codexsup

import (
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// The names of the agent tools, which are OpenClaw's.
const (
	ToolEndpointProbe    = "codex_endpoint_probe"
	ToolSessionsList     = "codex_sessions_list"
	ToolSessionRead      = "codex_session_read"
	ToolSessionSend      = "codex_session_send"
	ToolSessionInterrupt = "codex_session_interrupt"
	ToolThreads          = "codex_threads"
)

// The limits on a tool's input.
const (
	// MaxStoredSessions bounds [SessionsListInput.MaxStored].
	MaxStoredSessions = 1000
	// MaxThreadsPage bounds [ThreadsInput.Limit].
	MaxThreadsPage = 100
)

// SessionsListInput is the input of [ToolSessionsList]. The schemas that a
// model sees are made from these types.
type SessionsListInput struct {
	IncludeStored bool `json:"include_stored,omitzero" jsonschema:"Add stored threads that are not loaded, newest first."`
	MaxStored     *int `json:"max_stored_sessions,omitzero" jsonschema:"How many stored threads to add for each endpoint. Default 200."`
}

// SessionInput names a thread for a compatibility tool.
type SessionInput struct {
	ThreadID   string `json:"thread_id" jsonschema:"The whole thread id."`
	EndpointID string `json:"endpoint_id,omitzero" jsonschema:"Needed only if several endpoints know the thread."`
}

// SessionReadInput is the input of [ToolSessionRead].
type SessionReadInput struct {
	SessionInput
	IncludeTurns bool `json:"include_turns,omitzero" jsonschema:"Add the newest turns."`
}

// SessionSendInput is the input of [ToolSessionSend].
type SessionSendInput struct {
	SessionInput
	Text string `json:"text" jsonschema:"The message to add to the running turn."`
	Mode string `json:"mode,omitzero" jsonschema:"auto and steer both steer. start is always refused."`
}

// SessionInterruptInput is the input of [ToolSessionInterrupt].
type SessionInterruptInput struct {
	SessionInput
	TurnID string `json:"turn_id,omitzero" jsonschema:"Interrupt only if this is the running turn."`
}

// ThreadsInput is the input of [ToolThreads].
type ThreadsInput struct {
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

// checkMembers refuses a member that the action would ignore.
func (in ThreadsInput) checkMembers(takes []string) error {
	given, err := jsonx.Marshal(in)
	for name := range jsonx.Scan(given).Members() {
		if name := string(name); name != "action" && !slices.Contains(takes, name) {
			return ErrInvalidArgument.Errorf("%s takes no %s; it takes %q", in.Action, name, takes)
		}
	}
	return err
}

func countInput(name string, given *int, fallback, most int) (int, error) {
	switch {
	case given == nil:
		return fallback, nil
	case *given < 1 || *given > most:
		return 0, ErrInvalidArgument.Errorf("%s is %d, and must be from 1 to %d", name, *given, most)
	}
	return *given, nil
}

func threadInput(given string) (string, error) {
	if id, _ := threadID(given); wholeThreadID.MatchString(id) {
		return id, nil
	}
	return "", ErrInvalidArgument.Errorf("thread_id %.80q is not a whole thread id; take one from a list of threads", given)
}
