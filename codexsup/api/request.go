package api

import (
	"slices"

	"github.com/codexsup/go-sdk/appserver"
)

// Request is a turn's question to a person.
type Request struct {
	ID   string      `json:"id"`
	Kind RequestKind `json:"kind"`
	// ThreadID is set when a spawned descendant asks.
	ThreadID string `json:"threadId,omitzero"`
	// ItemID is the [Entry] that waits for the answer, if there is one.
	ItemID string `json:"itemId,omitzero"`
	// Reason is the asker's explanation.
	Reason string `json:"reason,omitzero"`
	// Command is the whole command line. [Script] gives it as a person reads it.
	Command string `json:"command,omitzero"`
	Cwd     string `json:"cwd,omitzero"`
	// Host is what a running command wants to reach, as in "https://example.com".
	Host string `json:"host,omitzero"`
	// Diff shows the files that would change.
	Diff string `json:"diff,omitzero"`
	// GrantRoot is a folder that the change would open to writes for the rest of the session.
	GrantRoot   string               `json:"grantRoot,omitzero"`
	Permissions JSON                 `json:"permissions,omitzero"`
	Questions   []appserver.Question `json:"questions,omitempty"`
	// Server is the MCP server that asks, and Schema the form that it wants filled.
	Server string `json:"server,omitzero"`
	Schema JSON   `json:"schema,omitzero"`
	// Tool and Arguments are the call of that server's that needs approval.
	// Older versions of Codex name the tool only in Reason.
	Tool      string `json:"tool,omitzero"`
	Arguments JSON   `json:"arguments,omitzero"`
	// Decisions are those worth offering. Where Codex would not remember it,
	// AcceptForSession is left out, and is taken for Accept.
	Decisions []Decision `json:"decisions,omitempty"`
}

// Offers reports whether d is among the Decisions. A request that lists none offers all.
func (r Request) Offers(d Decision) bool {
	return len(r.Decisions) == 0 || slices.Contains(r.Decisions, d)
}

// RequestKind is what a [Request] asks for.
type RequestKind string

// The kinds of request.
const (
	RequestCommand     RequestKind = "command"
	RequestFileChange  RequestKind = "fileChange"
	RequestPermissions RequestKind = "permissions"
	RequestUserInput   RequestKind = "userInput"
	RequestElicitation RequestKind = "elicitation"
)

// Answer settles a [Request].
type Answer struct {
	Decision Decision `json:"decision"`
	// Answers maps a question's id to what was chosen or typed.
	Answers map[string][]string `json:"answers,omitzero"`
	// Content fills an elicitation's form.
	Content JSON `json:"content,omitzero"`
}

// Decision is the core of an [Answer].
type Decision string

// The decisions.
const (
	Accept Decision = "accept"
	// AcceptForSession also accepts the like of it while the thread is loaded.
	AcceptForSession Decision = "acceptForSession"
	// Decline lets the turn go on without it.
	Decline Decision = "decline"
	// Cancel declines and ends the turn.
	Cancel Decision = "cancel"
)
