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
	// Images go to the model with Text, which may then be empty.
	Images []Image `json:"images,omitempty"`

	// Steer adds the message to the turn that is running, and Queue runs it after
	// that turn, where a plain Send is [ErrChatBusy]. Either is stored first, and
	// is a plain Send when no turn runs. A steer that comes too late is queued.
	// What still waits when a turn is stopped or fails becomes "undelivered".
	Steer bool `json:"steer,omitzero"`
	Queue bool `json:"queue,omitzero"`
}

// The bounds of a message's images: their number, and their bytes together.
const (
	MaxImages     = 16
	MaxImageBytes = 10 << 20
)

// Image is a PNG, JPEG, GIF or WebP picture. A sender gives only Data.
type Image struct {
	ID string `json:"id,omitzero"`
	// Type is the media type, such as "image/png".
	Type string `json:"type,omitzero"`
	Data []byte `json:"data,omitzero"`
}

// Turn is a handle on a turn that is running or has run. The turn does not
// depend on the handle, or on the context that started it.
//
// It will gain methods, so a host's own implementation must embed a Turn.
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
	// Text is the assistant's answer: its last message, with any parts of the
	// answer that came just before it.
	Text string `json:"text"`
	// Cause is what cut an interrupted turn short, where that is known.
	Cause Cause `json:"cause,omitzero"`
}

// Status is the end of a turn.
type Status string

// The ways in which a turn ends.
const (
	Completed   Status = "completed"
	Interrupted Status = "interrupted"
	Failed      Status = "failed"
)

// Cause is what cut a turn short.
type Cause string

// The causes.
const (
	// CauseStopped is a caller's stop, or the answer [Cancel].
	CauseStopped Cause = "stopped"
	// CauseShutdown is the closing of the Supervisor that ran the turn.
	CauseShutdown Cause = "shutdown"
	// CauseLost is the death of the process that ran the turn, of its Codex, or of
	// the link between them.
	CauseLost Cause = "lost"
)
