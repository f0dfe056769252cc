package api

import (
	"context"
	"iter"
)

// MaxInput is the longest message in characters, which is Codex's own limit.
const MaxInput = 1 << 20

// Input is a message to a Chat.
type Input struct {
	Text string `json:"text"`
	// IdempotencyKey makes a Send safe to repeat, after a restart too: the same
	// key runs one turn, and with other text is refused. At most 256 bytes.
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
	// Interactive promises that the sender will answer the turn's requests.
	// Without it or a [Harness.OnRequest], they are declined.
	Interactive bool `json:"interactive,omitzero"`
	// Literal sends Text to the model even if it is a command, such as "/codex status".
	Literal bool `json:"literal,omitzero"`
}

// Turn is a handle on a turn that is running or has run. The turn does not
// depend on the handle, or on the context that started it.
type Turn interface {
	// ID is the Send's idempotency key, for [Supervisor.Attach].
	ID() string
	// Events gives the turn's events from its start, and ends after the one of
	// type [EventDone]. Leaving early only detaches, and a slow reader holds up
	// nobody. The error is the reader's own, such as a cancelled context.
	Events(ctx context.Context) iter.Seq2[Event, error]
	// Wait returns when the turn has ended. The error is not nil if it failed,
	// or if ctx ended first. An interrupted turn is no error.
	Wait(ctx context.Context) (Result, error)
	// Requests lists what the turn is waiting for.
	Requests(ctx context.Context) ([]Request, error)
	// Answer settles a request. The first answer wins; a later one is [ErrNotFound].
	Answer(ctx context.Context, requestID string, answer Answer) error
	// Interrupt asks the turn to stop, and does nothing if it has ended.
	Interrupt(ctx context.Context) error
}

// Result is how a turn ended.
type Result struct {
	Status Status `json:"status"`
	// Text is the assistant's last message.
	Text string `json:"text"`
}

// Status is the end of a turn.
type Status string

// The ways in which a turn ends.
const (
	Completed   Status = "completed"
	Interrupted Status = "interrupted"
	Failed      Status = "failed"
)
