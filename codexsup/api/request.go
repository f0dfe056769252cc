package api

import (
	"github.com/codexsup/go-sdk/appserver"
)

// Request is a turn's question to a person.
type Request struct {
	ID   string      `json:"id"`
	Kind RequestKind `json:"kind"`
	// ThreadID is set when a spawned descendant asks.
	ThreadID string `json:"threadId,omitzero"`
	// Reason is the asker's explanation.
	Reason  string `json:"reason,omitzero"`
	Command string `json:"command,omitzero"`
	Cwd     string `json:"cwd,omitzero"`
	// Diff shows the files that would change.
	Diff        string               `json:"diff,omitzero"`
	Permissions JSON                 `json:"permissions,omitzero"`
	Questions   []appserver.Question `json:"questions,omitempty"`
	// Server is the MCP server that asks, and Schema the form that it wants filled.
	Server string `json:"server,omitzero"`
	Schema JSON   `json:"schema,omitzero"`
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
