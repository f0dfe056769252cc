package api

import (
	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// Chat describes a conversation that the Supervisor keeps. Its Key names it in
// every other call.
type Chat struct {
	Key   string `json:"sessionKey"`
	Agent string `json:"agentId"`
	// State is "pending" before the first turn and "ready" after it. A fork is
	// "initializing" while it is made, and "non-ready" if that was cut short.
	// A Chat is "blocked" while something that can be mended keeps it from
	// running, and "dead" once its thread, source or node is gone.
	State model.State `json:"state"`
	// Cause says why the Chat cannot run, and Next what to do about it.
	Cause string `json:"cause,omitzero"`
	Next  *Step  `json:"next,omitzero"`
	// Locked is the model lock: Codex alone chooses the model, and the Chat
	// cannot be deleted, reset or rebound. It can be closed.
	Locked bool `json:"locked"`
	// Mode, if set, frees a locked Chat's model and effort.
	Mode Mode `json:"mode,omitzero"`
	// Warning is what to tell the user before their first message, as that it
	// will set off the thread's goal. Only a continue fills it in.
	Warning string `json:"warning,omitzero"`

	// Busy means that a turn is running, here or in another process. TurnID is
	// that turn once Codex has it, and Since when it began.
	Busy   bool   `json:"busy"`
	TurnID string `json:"turnId,omitzero"`
	Since  int64  `json:"since,omitzero"`
	// Waiting is the number of requests that the running turn waits for.
	Waiting int `json:"waiting,omitzero"`
	// Queued is the number of messages that wait for their turn.
	Queued int `json:"queued,omitzero"`
	// Last is how the latest turn ended.
	Last *TurnEnd `json:"last,omitzero"`
	// Usage is the thread's use of tokens and of its context window, at the latest turn.
	Usage *appserver.TokenUsage `json:"usage,omitzero"`
	// HeldBy is another Codex that has the thread open, as after a release. Only
	// a call about one Chat fills it in.
	HeldBy *Holder `json:"heldBy,omitzero"`

	Title          string `json:"title,omitzero"`
	Cwd            string `json:"cwd,omitzero"`
	HostID         string `json:"hostId,omitzero"`
	SourceThreadID string `json:"sourceThreadId,omitzero"`
	// ThreadID is the native thread that runs the Chat's turns.
	ThreadID  string `json:"threadId,omitzero"`
	ParentKey string `json:"parentSessionKey,omitzero"`

	// Model and Provider run the Chat's turns. Until Codex has chosen them they
	// are empty, but for the model that an ordinary Chat was given.
	Model    string `json:"model,omitzero"`
	Provider string `json:"modelProvider,omitzero"`
	// Effort is the reasoning effort that was chosen for the Chat, if one was.
	Effort string `json:"effort,omitzero"`
	// SourceModel and SourceProvider are those that the source last ran on.
	SourceModel    string `json:"sourceModel,omitzero"`
	SourceProvider string `json:"sourceModelProvider,omitzero"`
	Policy         Policy `json:"policy,omitzero"`

	// LeftOut is the number of the source's oldest messages that did not fit the
	// mirror. For a thread on a node, it counts only within the newest 50 turns.
	LeftOut int `json:"leftOut,omitzero"`
	// Behind is the number of turns that the source has gained since the Chat's
	// first turn. The model does not see them.
	Behind int `json:"behind,omitzero"`

	// CreatedAt, UpdatedAt and Since are Unix milliseconds.
	CreatedAt int64 `json:"createdAt"`
	UpdatedAt int64 `json:"updatedAt"`
}

// Policy is what a Chat's turns may do, in Codex's own words.
type Policy struct {
	// Sandbox and Approval are those of the latest turn. Where a limit or full
	// access settles one of them, it shows before any turn has run under it.
	Sandbox  string `json:"sandbox,omitzero"`
	Approval string `json:"approval,omitzero"`
	// Limited means that the Chat keeps the policy of its source, where that is
	// narrower than the configured one.
	Limited bool `json:"limited,omitzero"`
	// FullAccess means that an admin has lifted the sandbox and the approvals.
	FullAccess bool `json:"fullAccess,omitzero"`
}

// TurnEnd is how and when a turn ended.
type TurnEnd struct {
	TurnID  string `json:"turnId,omitzero"`
	Status  Status `json:"status"`
	Cause   Cause  `json:"cause,omitzero"`
	Failure string `json:"failure,omitzero"`
	// At is in Unix milliseconds.
	At int64 `json:"at"`
}

// ChatChange names a Chat that has changed in any way, or is gone.
type ChatChange struct {
	// Key is empty when any Chat may have changed: first of all, and when a node
	// comes or goes or other settings are in force.
	Key string `json:"sessionKey,omitzero"`
}

// Handoff is how to carry on in Codex itself after a Chat was released or closed.
type Handoff struct {
	// ThreadID is empty for a closed Chat that had no thread.
	ThreadID string `json:"threadId,omitzero"`
	// Command is a shell command line.
	Command string `json:"command,omitzero"`
}

// ChatOptions describe an ordinary Chat, which runs on its agent's own Codex
// home and has no model lock.
type ChatOptions struct {
	Agent string `json:"agentId,omitzero"`
	// Name makes the key "agent:<agent>:<name>", and opens that Chat if it
	// exists. It is letters, digits, '.', '_' and '-', and random when empty.
	Name  string `json:"name,omitzero"`
	Title string `json:"title,omitzero"`
	// Cwd is the harness's folder when empty, or else the agent's workspace.
	Cwd   string `json:"cwd,omitzero"`
	Model string `json:"model,omitzero"`
}

// ChatPatch changes the members that are not nil.
type ChatPatch struct {
	Title *string `json:"title,omitzero"`
	// Model is refused under the model lock. With an empty one the Chat
	// names none, and its thread keeps the model that it has.
	Model *string `json:"model,omitzero"`
	// Effort is a reasoning effort, such as "low" or "high", and is like Model.
	Effort *string `json:"effort,omitzero"`
	// Cwd is where a local Chat works from its next turn on.
	Cwd *string `json:"cwd,omitzero"`
	// AllowProviderChange lets a pending branch give its source's messages to the
	// model provider that is configured now.
	AllowProviderChange bool `json:"allowProviderChange,omitzero"`
}
