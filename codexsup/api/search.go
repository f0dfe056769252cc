package api

import "cmp"

// The bounds of a search.
const (
	// MaxSearchText is the longest [SearchQuery.Text], in bytes.
	MaxSearchText = 4096
	// MaxPageHits is the largest [SearchQuery.Limit].
	MaxPageHits = 100
)

// The names of the read-only tools that an MCP client has beside the agent tools.
const (
	ToolSearch     = "codex_search"
	ToolRecent     = "codex_recent"
	ToolTranscript = "codex_transcript"
)

// SearchQuery asks where something was said.
type SearchQuery struct {
	Agent string `json:"agentId,omitzero"`
	// Text is words that one message must all have, in any order, letter case
	// and English form. Words in double quotes must stand together as typed.
	// Nothing else in it is syntax.
	Text string `json:"text"`
	// Prefix lets the last word be unfinished, for a search as one types.
	Prefix bool `json:"prefix,omitzero"`
	// Cwd keeps the threads in this folder or below it.
	Cwd string `json:"cwd,omitzero"`
	// Since keeps what was said at or after this Unix second.
	Since int64 `json:"since,omitzero"`
	// In keeps these kinds of hit. Empty means all.
	In []HitKind `json:"in,omitzero"`
	// Exec adds the threads of `codex exec`.
	Exec bool `json:"exec,omitzero"`
	// CatalogOnly leaves out Chats and `codex exec`, as a node always does.
	CatalogOnly bool `json:"catalogOnly,omitzero"`
	// Redact hides secrets of well-known forms before a text is matched or cut
	// into a snippet, for a reader who must not learn them.
	Redact bool `json:"redact,omitzero"`
	// Progress asks for reports, before a host's page, while that host reads
	// threads that it has not indexed yet. See [HostHits.Indexing].
	Progress bool     `json:"progress,omitzero"`
	HostIDs  []string `json:"hostIds,omitzero"`
	// Limit is the number of hits from each host: 1 to 100, or 0 for 20.
	Limit int `json:"limitPerHost,omitzero"`
	// Cursors maps a host's id to the NextCursor of its previous page.
	Cursors map[string]string `json:"cursors,omitzero"`
}

// HitKind says what part of a thread matched.
type HitKind string

// The values of [Hit.Kind]. A plan counts as the assistant's.
const (
	HitTitle     HitKind = "title"
	HitUser      HitKind = "user"
	HitAssistant HitKind = "assistant"
	HitCommand   HitKind = "command"
	HitFile      HitKind = "file"
)

// HostHits is one page of one host's hits, best first.
type HostHits struct {
	HostID     string `json:"hostId"`
	Label      string `json:"label"`
	Hits       []Hit  `json:"hits"`
	NextCursor string `json:"nextCursor,omitzero"`
	// Error is this host's failure alone. A failed host has no Hits.
	Error *HostError `json:"error,omitzero"`
	// Indexing makes this a report of progress, and not yet the host's page.
	Indexing *Indexing `json:"indexing,omitzero"`
}

// Err is the failure as an [*Error], or nil if e is.
func (e *HostError) Err() error {
	if e == nil {
		return nil
	}
	return &Error{Code: cmp.Or(e.Reason, ErrUnavailable.Code), Message: e.Message}
}

// Hit is the best match in one turn, or a thread's title.
type Hit struct {
	ThreadID string `json:"threadId"`
	// TurnID is for [Page.Turn]. A title leads to the thread's first turn.
	TurnID string `json:"turnId"`
	// SessionKey is the Chat that runs on the thread, or else the one that was continued from it.
	SessionKey string `json:"sessionKey,omitzero"`
	Name       string `json:"name,omitzero"`
	// Opening is the start of the first prompt, if the thread has no Name.
	Opening string `json:"opening,omitzero"`
	Cwd     string `json:"cwd"`
	// At is when it was said, in Unix seconds. For a title it is the thread's last use.
	At   int64   `json:"at"`
	Kind HitKind `json:"kind"`
	// Snippet is one line of plain text around the match.
	Snippet string `json:"snippet"`
	// Marks are the matched words in Snippet, in order.
	Marks []Mark `json:"marks"`
}

// Pieces cuts the snippet at its marks. Every second piece, from the second on, is a matched one.
func (h Hit) Pieces() []string {
	pieces, at := make([]string, 0, 2*len(h.Marks)+1), 0
	for _, mark := range h.Marks {
		if at <= mark.Start && mark.Start <= mark.End && mark.End <= len(h.Snippet) {
			pieces, at = append(pieces, h.Snippet[at:mark.Start], h.Snippet[mark.Start:mark.End]), mark.End
		}
	}
	return append(pieces, h.Snippet[at:])
}

// Mark is a range of a snippet, in bytes of UTF-8. End is not part of it.
type Mark struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Indexing is how far a host is with reading its threads for a search.
type Indexing struct {
	// Done and Total are bytes of rollouts. Both are 0 while another search has the index.
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
}
