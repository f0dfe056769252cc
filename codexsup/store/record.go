package store

import "github.com/codexsup/go-sdk/model"

// Chat is a Chat's record: what the protocol decides on, and the rest.
type Chat struct {
	model.Chat
	Details
}

// Details are the members of a Chat on which no decision of the protocol rests.
type Details struct {
	Title string
	// Cwd is the folder that the Chat's turns work in.
	Cwd string
	// Parent is the key of the Chat that this one was forked from.
	Parent string
	// Tools fingerprints the tools that the bound thread was declared with.
	Tools string
	// Model is the chosen model of an unlocked Chat, or empty for Codex's own.
	Model string
	// Fast asks for Codex's fast service tier.
	Fast bool
	// FullAccess runs turns with no sandbox and no approvals.
	FullAccess bool
	// Limit is the policy that the source last ran under. The Chat runs under no
	// wider one until an admin lifts it.
	Limit Policy
	// CreatedAt and UpdatedAt are Unix milliseconds.
	CreatedAt, UpdatedAt int64
}

// Message is one entry of a Chat's log.
type Message struct {
	ID int64
	// Role is "user" or "assistant".
	Role string
	Text string
	// Time is in Unix milliseconds.
	Time int64
	// Imported marks the mirror of the source.
	Imported bool
	// Turn and Item are the native provenance, when it is known.
	Turn, Item string
	// Steered marks a user message that joined a turn already under way.
	Steered bool
	// Send is the idempotency key of a user message that was sent from here.
	// It is unique within its Chat.
	Send     string
	Delivery model.Delivery
	// Status is how the message's turn ended, and Failure why it failed.
	Status, Failure string
}

// Policy is a sandbox and an approval policy, in Codex's own words.
type Policy struct{ Sandbox, Approval string }
