package api

import (
	"github.com/codexsup/go-sdk/model"
)

// Chat describes a conversation that the Supervisor keeps. Its Key names it in
// every other call.
type Chat struct {
	Key   string `json:"sessionKey"`
	Agent string `json:"agentId"`
	// State is "pending" before the first turn and "ready" after it. A fork is
	// "initializing" while it is made, and "non-ready" if that was cut short.
	State model.State `json:"state"`
	// Cause says why a non-ready Chat cannot run, and what to do.
	Cause string `json:"cause,omitzero"`
	// Locked is the model lock: Codex alone chooses the model, and the Chat
	// cannot be deleted, reset or rebound.
	Locked bool `json:"locked"`
	// Busy means that a turn is running, here or in another process.
	Busy           bool   `json:"busy"`
	Title          string `json:"title,omitzero"`
	Cwd            string `json:"cwd,omitzero"`
	HostID         string `json:"hostId,omitzero"`
	SourceThreadID string `json:"sourceThreadId,omitzero"`
	// ThreadID is the native thread that runs the Chat's turns.
	ThreadID  string `json:"threadId,omitzero"`
	ParentKey string `json:"parentSessionKey,omitzero"`
	// Model is set only on an unlocked Chat that was given one.
	Model string `json:"model,omitzero"`
	// CreatedAt and UpdatedAt are Unix milliseconds.
	CreatedAt int64 `json:"createdAt"`
	UpdatedAt int64 `json:"updatedAt"`
}

// History is a Chat with its messages, oldest first.
type History struct {
	Chat     `json:",inline"`
	Messages []Message `json:"messages"`
}

// Message is one visible message of a Chat.
type Message struct {
	ID string `json:"id"`
	// Role is "user" or "assistant".
	Role string `json:"role"`
	Text string `json:"text"`
	// Time is in Unix milliseconds.
	Time int64 `json:"timestamp"`
	// Imported marks the mirror of the source thread.
	Imported bool `json:"imported,omitzero"`
	// IdempotencyKey is set on a message that was sent from here. It is also
	// the [Turn.ID] of that Send.
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
	// Delivery is "sending", "delivered", "undelivered" (it may be sent again)
	// or "uncertain" (a node never answered).
	Delivery model.Delivery `json:"delivery,omitzero"`
	// Status is how the message's turn ended, and Failure why it failed.
	Status  Status `json:"status,omitzero"`
	Failure string `json:"failure,omitzero"`
	// CanFork is true for a user message that [Supervisor.Fork] can cut before.
	CanFork bool `json:"canFork,omitzero"`
}

// Handoff is how to carry on in Codex itself after [Supervisor.Release].
type Handoff struct {
	ThreadID string `json:"threadId"`
	// Command is a shell command line.
	Command string `json:"command"`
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
}
