package codexsup

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/appserver"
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

// Event is one step of a turn.
type Event struct {
	Type EventType `json:"type"`
	// TurnID is the [Turn.ID], or in a Follow the native turn.
	TurnID string `json:"turnId,omitzero"`
	// ThreadID is set when the event comes from a spawned descendant.
	ThreadID  string   `json:"threadId,omitzero"`
	ItemID    string   `json:"itemId,omitzero"`
	Status    Status   `json:"status,omitzero"`
	Text      string   `json:"text"`
	Entry     *Entry   `json:"entry,omitzero"`
	Request   *Request `json:"request,omitzero"`
	RequestID string   `json:"requestId,omitzero"`
	Error     *Error   `json:"error,omitzero"`
}

// Finish reads a turn's events to their end, and returns what [Turn.Wait] does.
func Finish(events iter.Seq2[Event, error]) (Result, error) {
	for event, err := range events {
		result := Result{Status: event.Status, Text: event.Text}
		switch {
		case err != nil:
			return Result{}, err
		case event.Type != EventDone:
		case event.Error != nil:
			return result, event.Error
		default:
			return result, nil
		}
	}
	return Result{}, ErrUnavailable.Errorf("the turn's events stopped before its end; attach to it again")
}

// EventType is the kind of an [Event]. Each comment names its members.
type EventType string

// The kinds of event.
const (
	// EventStarted comes first.
	EventStarted EventType = "started"
	// EventDelta is more of an assistant message: ItemID, Text.
	EventDelta EventType = "delta"
	// EventItem is a tool's start or end, or a whole message: Entry. An
	// assistant message comes this way too, after any deltas with its id.
	EventItem EventType = "item"
	// EventRequest waits for an answer: Request.
	EventRequest EventType = "request"
	// EventResolved ends that wait: RequestID, and in Text the [Decision].
	EventResolved EventType = "resolved"
	// EventNotice is progress for a person to read, such as a retry: Text.
	EventNotice EventType = "notice"
	// EventDone comes last: Status, Text, and Error if the turn failed.
	EventDone EventType = "done"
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
