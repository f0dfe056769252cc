package nodecmd

import (
	"cmp"

	"github.com/codexsup/go-sdk/codexsup/api"
)

var (
	// Search finds what was said in the threads of a node's catalog. While the
	// node reads them, as it must the first time, it says how far it is.
	Search = DefineStream[SearchParams, None, api.Indexing, Hits]("codexsup.search.v1", Reads)
	// Usage counts the tokens that were used on a node.
	Usage = Define[UsageParams, UsageRows]("codexsup.usage.v1", Reads)
)

const (
	maxSnippet = 2048
	// MaxUsageRows is the most rows that a node gives, which are its largest.
	MaxUsageRows = 20_000
)

// SearchParams are the members of an [api.SearchQuery] that concern one host.
type SearchParams struct {
	Text   string        `json:"text"`
	Prefix bool          `json:"prefix,omitzero"`
	Redact bool          `json:"redact,omitzero"`
	Cwd    string        `json:"cwd,omitzero"`
	Since  int64         `json:"since,omitzero"`
	In     []api.HitKind `json:"in,omitzero"`
	Limit  int           `json:"limit,omitzero"`
	Cursor string        `json:"cursor,omitzero"`
}

// Hits is a page of a search, best first.
type Hits struct {
	Hits       []api.Hit `json:"hits"`
	NextCursor string    `json:"nextCursor,omitzero"`
}

// Check holds the page to its bounds, and each mark to its snippet.
func (h *Hits) Check() error {
	if len(h.Hits) > api.MaxPageHits {
		return invalid("hits has over %d entries", api.MaxPageHits)
	}
	err := optional("nextCursor", &h.NextCursor, maxCursor)
	for i := range h.Hits {
		hit := &h.Hits[i]
		hit.SessionKey, hit.Name, hit.Opening, hit.Cwd = "", fit(hit.Name, maxLabel), fit(hit.Opening, maxLabel), fit(hit.Cwd, maxPath)
		err = cmp.Or(err, required("threadId", &hit.ThreadID, maxID), within("turnId", hit.TurnID, maxID),
			within("kind", string(hit.Kind), maxStatus), within("snippet", hit.Snippet, maxSnippet))
		end := 0
		for _, mark := range hit.Marks {
			if mark.Start < end || mark.End < mark.Start || mark.End > len(hit.Snippet) {
				return invalid("a mark is outside its snippet")
			}
			end = mark.End
		}
	}
	return err
}

// UsageParams are the members of an [api.UsageQuery] that concern one host.
type UsageParams struct {
	By    api.Grouping `json:"by"`
	Since int64        `json:"since,omitzero"`
}

// UsageRows is a node's use of tokens.
type UsageRows struct {
	Rows []api.UsageRow `json:"rows"`
}

// Check holds the rows to their bounds.
func (u *UsageRows) Check() error {
	const maxTokens = 1 << 53
	if len(u.Rows) > MaxUsageRows {
		return invalid("rows has over %d entries", MaxUsageRows)
	}
	for i := range u.Rows {
		row := &u.Rows[i]
		row.Key, row.Name = fit(row.Key, maxPath), fit(row.Name, maxLabel)
		if min(row.Input, row.Cached, row.Output) < 0 || max(row.Input, row.Cached, row.Output) > maxTokens {
			return invalid("a count of tokens is out of range")
		}
	}
	return nil
}
