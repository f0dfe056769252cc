package api

// The names of the agent tools, which are OpenClaw's.
const (
	ToolEndpointProbe    = "codex_endpoint_probe"
	ToolSessionsList     = "codex_sessions_list"
	ToolSessionRead      = "codex_session_read"
	ToolSessionSend      = "codex_session_send"
	ToolSessionInterrupt = "codex_session_interrupt"
	ToolThreads          = "codex_threads"
)

// ToolRequest is one use of an agent tool.
type ToolRequest struct {
	Name      string `json:"name"`
	Arguments JSON   `json:"arguments,omitzero"`
	// ChatKey is the Chat whose turn makes the call, if one does.
	ChatKey string `json:"-"`
	// OptIn is for a server that the owner has started for the sake of these
	// tools. It counts for this call alone.
	OptIn *ToolOptIn `json:"optIn,omitzero"`
}

// ToolOptIn stands in for [Settings.Supervision] where that is unset, and may
// open the two gates. It never overrides [Off].
type ToolOptIn struct {
	AllowRawTranscripts bool `json:"allowRawTranscripts,omitzero"`
	AllowWriteControls  bool `json:"allowWriteControls,omitzero"`
}

// OffersTool reports whether a Chat has the named agent tool. Sharing the
// user's Codex home with ordinary Chats is an opt-in to [ToolThreads] alone.
func (s Settings) OffersTool(name string) bool {
	return s.Supervision == On || s.Supervision == Unset && name == ToolThreads && s.AppServer.HomeScope == UserHome
}
