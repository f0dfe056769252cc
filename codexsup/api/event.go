package api

import (
	"iter"

	"github.com/codexsup/go-sdk/appserver"
)

// Event is one step of a turn.
type Event struct {
	Type EventType `json:"type"`
	// TurnID is the [Turn.ID], or in a Follow the native turn.
	TurnID string `json:"turnId,omitzero"`
	// ThreadID is set when the event comes from a spawned descendant.
	ThreadID  string                `json:"threadId,omitzero"`
	ItemID    string                `json:"itemId,omitzero"`
	Status    Status                `json:"status,omitzero"`
	Cause     Cause                 `json:"cause,omitzero"`
	Text      string                `json:"text"`
	Entry     *Entry                `json:"entry,omitzero"`
	Request   *Request              `json:"request,omitzero"`
	RequestID string                `json:"requestId,omitzero"`
	Error     *Error                `json:"error,omitzero"`
	Plan      *appserver.Plan       `json:"plan,omitzero"`
	Usage     *appserver.TokenUsage `json:"usage,omitzero"`
	Limits    *appserver.RateLimits `json:"limits,omitzero"`
}

// Finish reads a turn's events to their end, and returns what [Turn.Wait] does.
func Finish(events iter.Seq2[Event, error]) (Result, error) {
	for event, err := range events {
		result := Result{Status: event.Status, Text: event.Text, Cause: event.Cause}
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
	// EventNotice is for a person to read, such as a retry or a warning from Codex: Text.
	EventNotice EventType = "notice"
	// EventDiff is all of the turn's patches so far, as one Git diff: Text.
	// It replaces the one before, as each of the next three does.
	EventDiff EventType = "diff"
	// EventPlan is the model's checklist: Plan.
	EventPlan EventType = "plan"
	// EventUsage is the thread's use of tokens and of its context window: Usage.
	EventUsage EventType = "usage"
	// EventLimits is how much of the account's allowance is used: Limits.
	EventLimits EventType = "limits"
	// EventDone comes last: Status, Text, Cause, and Error if the turn failed.
	EventDone EventType = "done"
)
