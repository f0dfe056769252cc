package store

import (
	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// Chat is a Chat's record: what the protocol decides on, and the rest.
type Chat struct {
	model.Chat
	Details
}

// Details are the members of a Chat that no claim guards.
type Details struct {
	Title string
	// Cwd is the folder that the Chat's turns work in.
	Cwd string
	// Parent is the key of the Chat that this one was forked from.
	Parent string
	// Tools fingerprints the tools that the bound thread was declared with.
	Tools string
	// Model and Effort are chosen for a Chat that is no locked branch. Where they
	// are empty, the thread keeps its own.
	Model, Effort string
	// Fast asks for Codex's fast service tier.
	Fast bool
	// FullAccess runs turns with no sandbox and no approvals.
	FullAccess bool
	// Limit is the policy that the source last ran under. The Chat runs under no
	// wider one, unless an admin has Lifted it.
	Limit  Policy
	Lifted bool
	// Allowed is the provider, beside its source's, that may get the Chat's mirror.
	Allowed string
	Origin  Origin

	// NodeHome is the id of the Codex home that the Chat's node had it from, if it said.
	NodeHome string
	// Rollout is where the bound thread's file was last seen.
	Rollout string
	// Former are the local threads that the Chat ran on before this one.
	Former []model.Binding
	// RunsOn and Policy are those of the latest turn.
	RunsOn model.Selection
	Policy Policy
	Usage  *appserver.TokenUsage

	// Since is when the running turn began, and Requests how many it waits for.
	Since    int64
	Requests int
	// WaitingSince is when the turn began to wait for them, in Unix milliseconds.
	WaitingSince int64
	// Interactive is whether its sender answers them.
	Interactive bool
	// Outbox has the messages that were stored during a turn, oldest first.
	Outbox []Outgoing
	// Last is how the latest turn ended, and LastNative that turn's id in Codex.
	Last       *api.TurnEnd
	LastNative string

	// WantedAt is when a process last asked whichever other keeps the thread
	// loaded to let go of it, in Unix milliseconds.
	WantedAt int64

	// CreatedAt, UpdatedAt and Since are Unix milliseconds.
	CreatedAt, UpdatedAt int64
}

// Policy is a sandbox or permission profile and an approval policy, in Codex's own words.
type Policy struct{ Sandbox, Profile, Approval string }

// Origin is what was last read of a Chat's source.
type Origin struct {
	model.Selection
	// Turn is the newest one in the mirror, and Behind how many have followed it.
	Turn   string
	Behind int
	// LeftOut is how many messages did not fit the mirror.
	LeftOut int
	// Path is its rollout. While that keeps the Stamp, it has nothing new.
	Path, Stamp string
}

// Outgoing is a message in a Chat's outbox.
type Outgoing struct {
	model.Waiting
	// Interactive means that its sender will answer its turn's requests.
	Interactive bool
}

// Message is one entry of a Chat's log.
type Message struct {
	ID int64
	// Role is "user" or "assistant".
	Role string
	Text string
	// Images name notes of the Chat, which hold their bytes.
	Images []api.Image
	// Phase is Codex's, on an assistant message. Partial marks one that was cut short.
	Phase   string
	Partial bool
	// Work is the tool calls that followed the message in its turn.
	Work []api.Entry
	// Plan is the turn's last checklist, on its first message.
	Plan *appserver.Plan
	// Time is in Unix milliseconds.
	Time int64
	// Imported marks the mirror of the source.
	Imported bool
	// Turn and Item are the native provenance, when it is known.
	Turn, Item string
	// Steered marks a user message that joined a turn already under way.
	Steered bool
	// Reverted hides a message whose turn Codex has taken out of the thread. Its
	// key stays spent.
	Reverted bool
	// Send is the client id of a user message, which is the idempotency key of
	// one that was sent from here. It is unique within its Chat.
	Send     string
	Delivery model.Delivery
	// Status is how the message's turn ended, Cause what cut it short, and
	// Failure why it failed.
	Status, Cause, Failure string
}
