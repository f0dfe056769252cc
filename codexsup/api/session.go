package api

import (
	"cmp"
	"strings"
)

// CompareHosts orders hosts for display, with [slices.SortFunc]: [LocalHost],
// the other local homes, and then the nodes, each by label.
func CompareHosts(a, b Host) int {
	rank := func(h Host) int {
		switch {
		case h.HostID == LocalHost:
			return 0
		case strings.HasPrefix(h.HostID, NodeHostPrefix):
			return 2
		}
		return 1
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)), strings.Compare(a.HostID, b.HostID))
}

// MaxPageRows is the largest [Query.Limit].
const MaxPageRows = 100

// Query selects catalog rows. The zero value is the first page of every host.
type Query struct {
	Agent string `json:"agentId,omitzero"`
	// Search matches titles, in any letter case, and never transcript text.
	Search string `json:"search,omitzero"`
	// Cwd keeps the threads in this folder or below it.
	Cwd     string   `json:"cwd,omitzero"`
	HostIDs []string `json:"hostIds,omitzero"`
	// Limit is the number of rows from each host: 1 to 100, or 0 for 50.
	Limit int `json:"limitPerHost,omitzero"`
	// Cursors maps a host's id to the NextCursor of its previous page.
	Cursors map[string]string `json:"cursors,omitzero"`
	// Untitled keeps the threads that have no title.
	Untitled bool `json:"untitled,omitzero"`
	// Count asks for each [Host.Total].
	Count bool `json:"count,omitzero"`
	// Openings gives each untitled row its Opening, which is a transcript read.
	// An OpenClaw host gives none.
	Openings bool `json:"openings,omitzero"`
	// Status has a Watch give each [ChangeStatus] too.
	Status bool `json:"status,omitzero"`
}

// Host is one page of one host's catalog.
type Host struct {
	HostID string `json:"hostId"`
	Label  string `json:"label"`
	// Kind is "gateway" for a local Codex home and "node" for a paired node.
	Kind       string    `json:"kind"`
	Connected  bool      `json:"connected"`
	NodeID     string    `json:"nodeId,omitzero"`
	Sessions   []Session `json:"sessions"`
	NextCursor string    `json:"nextCursor,omitzero"`
	// Total is how many rows the query selects, if Count asked and the host
	// knows: on a first page from a complete index.
	Total int `json:"total,omitzero"`
	// Error is this host's failure alone. A failed host has no Sessions.
	Error *HostError `json:"error,omitzero"`
	// Pending is set only for an OpenClaw client that allows partial results. The
	// host has no Sessions yet, and its event will follow.
	Pending bool `json:"pending,omitzero"`
	// CanStartTerminal comes only from OpenClaw's Gateway.
	CanStartTerminal *bool `json:"canStartTerminal,omitzero"`
}

// Err is the host's failure as an [*Error], or nil.
func (h Host) Err() error { return h.Error.Err() }

// HostError says why a host gave no rows.
type HostError struct {
	// Code is OpenClaw's: APP_SERVER_UNAVAILABLE, NODE_OFFLINE or NODE_INVOKE_FAILED.
	Code    string `json:"code"`
	Message string `json:"message"`
	// Reason is the code that a call to this host alone would fail with.
	Reason Code `json:"reason,omitzero"`
}

// Session is a catalog row. It holds no transcript text, unless
// [Query.Openings] asked for it, and no path into the Codex home.
type Session struct {
	ThreadID string `json:"threadId"`
	// Name is the title that the user gave the thread, if any.
	Name string `json:"name,omitzero"`
	Cwd  string `json:"cwd,omitzero"`
	// Status is Codex's own, as the App Server that was asked sees it: "idle",
	// "active", "systemError", or "notLoaded" whatever other processes do. It is
	// also "active" while Codex's daemon runs a turn of the thread.
	Status      string   `json:"status"`
	ActiveFlags []string `json:"activeFlags,omitempty"`
	// Activity is what Codex's writer lock shows.
	Activity Activity `json:"activity,omitzero"`
	HeldBy   *Holder  `json:"heldBy,omitzero"`
	// Archived is always false. OpenClaw's clients require the member.
	Archived bool `json:"archived"`
	// CreatedAt, UpdatedAt and RecencyAt are Unix seconds.
	CreatedAt     int64  `json:"createdAt,omitzero"`
	UpdatedAt     int64  `json:"updatedAt,omitzero"`
	RecencyAt     int64  `json:"recencyAt,omitzero"`
	Source        string `json:"source,omitzero"`
	ModelProvider string `json:"modelProvider,omitzero"`
	CLIVersion    string `json:"cliVersion,omitzero"`
	GitBranch     string `json:"gitBranch,omitzero"`
	SourceHomeID  string `json:"sourceHomeId,omitzero"`
	// SessionKey is the Chat that was continued from this thread, if there is one.
	SessionKey string `json:"sessionKey,omitzero"`
	// CanContinue and CanArchive are for display. The calls check afresh.
	CanContinue bool `json:"canContinue"`
	CanArchive  bool `json:"canArchive"`
	// Opening is the start of an untitled thread's first prompt, if [Query.Openings] asked for it.
	Opening string `json:"opening,omitzero"`
	// CanOpenTerminal comes only from OpenClaw's Gateway.
	CanOpenTerminal *bool `json:"canOpenTerminal,omitzero"`
}

// Activity says whether another process has a thread open.
type Activity string

// The values of [Session.Activity].
const (
	ActivityFree    Activity = "free"
	ActivityHeld    Activity = "held"
	ActivityUnknown Activity = "unknown"
)

// Holder is the process that has a thread's writer lock.
type Holder struct {
	PID     int    `json:"pid"`
	Program string `json:"program"`
}
