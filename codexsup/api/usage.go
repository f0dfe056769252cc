package api

// UsageQuery asks how many tokens were used. The zero value is every day of every host.
type UsageQuery struct {
	Agent string `json:"agentId,omitzero"`
	// By says what a row is. Empty means [ByDay].
	By Grouping `json:"by,omitzero"`
	// Since keeps the use at or after this Unix second, to the quarter of an hour.
	Since int64 `json:"since,omitzero"`
	// CatalogOnly gives a Name only to the threads of the catalog, as a node always does.
	CatalogOnly bool     `json:"catalogOnly,omitzero"`
	HostIDs     []string `json:"hostIds,omitzero"`
}

// Grouping is what the rows of a [UsageReport] stand for.
type Grouping string

// The values of [UsageQuery.By], each with its [UsageRow.Key].
const (
	ByDay     Grouping = "day"     // a date such as 2026-05-24, in the time zone of each host
	ByProject Grouping = "project" // a thread's folder
	ByModel   Grouping = "model"   // a model's name
	ByThread  Grouping = "thread"  // a thread's id
)

// UsageReport is the tokens that all hosts used together.
type UsageReport struct {
	// Rows are days in order, or else largest first.
	Rows []UsageRow `json:"rows"`
	// Errors has, by id, the hosts that could not be counted.
	Errors map[string]*HostError `json:"errors,omitzero"`
}

// UsageRow is a sum of tokens. Cached is the part of Input that the provider had cached.
type UsageRow struct {
	Key string `json:"key"`
	// Name is a thread's title or opening line.
	Name   string `json:"name,omitzero"`
	Input  int64  `json:"input"`
	Cached int64  `json:"cached"`
	Output int64  `json:"output"`
}

// Add adds another row's tokens.
func (r *UsageRow) Add(more UsageRow) {
	r.Input, r.Cached, r.Output = r.Input+more.Input, r.Cached+more.Cached, r.Output+more.Output
}
