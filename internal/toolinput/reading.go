package toolinput

// The limits that keep a result within what Codex passes to a model whole.
const (
	// MaxHits bounds [Search.Limit].
	MaxHits = 12
	// MaxRecent bounds [Recent.Limit].
	MaxRecent = 25
)

// Listing is what the tools that list have in common.
type Listing struct {
	Cwd    string `json:"cwd,omitzero" jsonschema:"Keep the threads in this absolute folder or below it."`
	Host   string `json:"host,omitzero" jsonschema:"Ask only this host, as an earlier result names it."`
	Cursor string `json:"cursor,omitzero" jsonschema:"The next_cursor of the page before. Give its host too, if it had one."`
}

// Search is the input of codex_search.
type Search struct {
	Query string `json:"query" jsonschema:"Two to four words that one message has, in any order and form. Put a phrase in double quotes. Parts of identifiers and paths work."`
	Listing
	In    string `json:"in,omitzero" jsonschema:"Search only this part of the threads."`
	Days  *int   `json:"days,omitzero" jsonschema:"Keep what was said in this many last days."`
	Exec  bool   `json:"include_exec,omitzero" jsonschema:"Add the threads of non-interactive codex exec runs."`
	Limit *int   `json:"limit,omitzero" jsonschema:"Hits on the page. Default 8."`
}

// Recent is the input of codex_recent.
type Recent struct {
	Listing
	Limit *int `json:"limit,omitzero" jsonschema:"Threads on the page. Default 15."`
}

// Transcript is the input of codex_transcript.
type Transcript struct {
	ThreadID string `json:"thread_id" jsonschema:"A thread's id, short or whole."`
	Host     string `json:"host,omitzero" jsonschema:"The host that was listed with the thread, if one was."`
	TurnID   string `json:"turn_id,omitzero" jsonschema:"End the page with this turn: a hit's, or the older_turn_id or newer_turn_id of another page. Default: the newest."`
	Offset   int    `json:"offset,omitzero" jsonschema:"Go on within a long turn, from its next_offset."`
	Output   bool   `json:"include_output,omitzero" jsonschema:"Add diffs and the output of commands."`
}
