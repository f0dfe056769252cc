package nodecmd

import (
	"cmp"
	"strconv"
)

// MaxRows is the most rows in a [ThreadPage].
const MaxRows = 100

const (
	maxStatus     = 64
	maxFlags      = 16
	maxFlag       = 128
	maxThreadPage = 8 << 20 // above MaxRows rows with every member full and escaped
)

// ListParams selects a page of a node's catalog.
type ListParams struct {
	AgentID string `json:"agentId,omitzero"`
	// Limit is 1 to [MaxRows], or 0 for 50.
	Limit      int    `json:"limit,omitzero"`
	Cursor     string `json:"cursor,omitzero"`
	SearchTerm string `json:"searchTerm,omitzero"`
	Cwd        string `json:"cwd,omitzero"`
	// SourceHomeID is as in [PageParams].
	SourceHomeID string `json:"sourceHomeId,omitzero"`
}

func (p *ListParams) decode(data []byte) error { return decodeClosed(data, p) }

func (p *ListParams) check() error {
	return cmp.Or(
		optional("agentId", &p.AgentID, maxID), pageSize(&p.Limit, 50, MaxRows), optional("cursor", &p.Cursor, maxCursor),
		optional("searchTerm", &p.SearchTerm, maxLabel), optional("cwd", &p.Cwd, maxPath), checkHome(&p.SourceHomeID),
	)
}

// ThreadPage is a page of a node's catalog. One bad row spoils all of it.
type ThreadPage struct {
	Sessions   []Row  `json:"sessions"`
	NextCursor string `json:"nextCursor,omitzero"`
	// SourceHomeID names the Codex home that the rows are from, and CanContinue
	// says whether turns can run there. A node without [CapSource] sends neither.
	SourceHomeID string `json:"sourceHomeId,omitzero"`
	CanContinue  *bool  `json:"canContinueCodex,omitzero"`
}

// Row is a thread of a node's catalog. It has no member for the fallbackName
// that an OpenClaw node sends, because that is transcript text.
type Row struct {
	ThreadID    string   `json:"threadId"`
	Status      string   `json:"status"`
	ActiveFlags []string `json:"activeFlags,omitempty"`
	// Archived must be false.
	Archived      bool    `json:"archived"`
	Name          string  `json:"name,omitzero"`
	Cwd           string  `json:"cwd,omitzero"`
	Source        string  `json:"source,omitzero"`
	ModelProvider string  `json:"modelProvider,omitzero"`
	CLIVersion    string  `json:"cliVersion,omitzero"`
	GitBranch     string  `json:"gitBranch,omitzero"`
	CreatedAt     Seconds `json:"createdAt,omitzero"`
	UpdatedAt     Seconds `json:"updatedAt,omitzero"`
	RecencyAt     Seconds `json:"recencyAt,omitzero"`
	// Activity and HeldBy come only from a codexsup node.
	Activity string  `json:"activity,omitzero"`
	HeldBy   *Holder `json:"heldBy,omitzero"`
}

// Holder is the process on a node that has a thread's writer lock.
type Holder struct {
	PID     int    `json:"pid"`
	Program string `json:"program"`
}

// Seconds is a Unix time. What is not a time up to the year 9999 reads as 0.
type Seconds int64

// UnmarshalJSON never fails.
func (s *Seconds) UnmarshalJSON(data []byte) error {
	*s = secondsOf(data)
	return nil
}

func secondsOf(data []byte) Seconds {
	const year10000 = 253402300800
	if n, err := strconv.ParseFloat(string(data), 64); err == nil && n > 0 && n < year10000 {
		return Seconds(n)
	}
	return 0
}

// Fit returns the row cut to the bounds, so that one long title cannot spoil
// its page. A folder that is too long is left out, since a part would mislead.
func (r Row) Fit() Row {
	for _, text := range r.labels() {
		*text = fit(*text, maxLabel)
	}
	if fit(r.Cwd, maxPath) != r.Cwd {
		r.Cwd = ""
	}
	if r.HeldBy != nil {
		r.HeldBy = &Holder{r.HeldBy.PID, fit(r.HeldBy.Program, maxLabel)}
	}
	return r
}

func (r *Row) labels() [5]*string {
	return [...]*string{&r.Name, &r.Source, &r.ModelProvider, &r.CLIVersion, &r.GitBranch}
}

func (r *Row) check() error {
	if r.Archived {
		return invalid("a row is archived")
	}
	if len(r.ActiveFlags) > maxFlags {
		return errTooManyFlags()
	}
	err := cmp.Or(
		required("threadId", &r.ThreadID, maxID), required("status", &r.Status, maxStatus),
		within("cwd", r.Cwd, maxPath), within("activity", r.Activity, maxStatus),
	)
	for _, text := range r.labels() {
		err = cmp.Or(err, within("a row's name or label", *text, maxLabel))
	}
	for _, flag := range r.ActiveFlags {
		err = cmp.Or(err, within("a flag", flag, maxFlag))
	}
	if r.HeldBy != nil {
		err = cmp.Or(err, within("program", r.HeldBy.Program, maxLabel))
	}
	return err
}

func errTooManyFlags() error { return invalid("a row has over %d flags", maxFlags) }

func (p *ThreadPage) check() error {
	if len(p.Sessions) > MaxRows {
		return invalid("sessions has over %d entries", MaxRows)
	}
	listed := make(map[string]bool, len(p.Sessions))
	for i := range p.Sessions {
		row := &p.Sessions[i]
		if err := row.check(); err != nil {
			return err
		}
		if listed[row.ThreadID] {
			return invalid("a thread is listed twice")
		}
		listed[row.ThreadID] = true
	}
	return cmp.Or(optional("nextCursor", &p.NextCursor, maxCursor), checkHome(&p.SourceHomeID))
}

func checkHome(id *string) error { return optional("sourceHomeId", id, maxID) }
