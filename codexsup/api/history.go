package api

import (
	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// The bounds of a page of history.
const (
	// MaxPageMessages is the largest [HistoryQuery.Limit].
	MaxPageMessages = 1000
	// MaxShownText is how many bytes of one message's text a history shows.
	MaxShownText = 4 << 20
)

// HistoryQuery selects a page of a Chat's messages. The zero value is the newest.
type HistoryQuery struct {
	// After is a message id, and gives the oldest messages that follow it.
	After string `json:"after,omitzero"`
	// Oldest gives the Chat's first messages.
	Oldest bool `json:"oldest,omitzero"`
	// Before is a message id, and gives the newest messages that precede it.
	Before string `json:"before,omitzero"`
	// Limit is the number of messages: 1 to 1000, or 0 for 100. A page of long
	// messages has fewer.
	Limit int `json:"limit,omitzero"`
}

// History is a Chat with its messages, oldest first.
type History struct {
	Chat     `json:",inline"`
	Messages []Message `json:"messages"`
	// More is set on a page that has messages beyond it: newer ones with After
	// or Oldest, and otherwise older ones.
	More bool `json:"more,omitzero"`
}

// Message is one visible message of a Chat.
type Message struct {
	ID string `json:"id"`
	// Role is "user" or "assistant".
	Role string `json:"role"`
	Text string `json:"text"`
	// Shortened means that Text is cut to [MaxShownText].
	Shortened bool `json:"shortened,omitzero"`
	// Partial marks what had come of a reply when its turn was cut short.
	Partial bool `json:"partial,omitzero"`
	// Images have no Data here. The Supervisor's Image method gives it.
	Images []Image `json:"images,omitempty"`
	// Work is the tool calls that followed the message in its turn, with both
	// ends of their output. One whose end nobody saw has the status "unknown".
	Work []Entry `json:"work,omitempty"`
	// Plan is the turn's last checklist, on its first message.
	Plan *appserver.Plan `json:"plan,omitzero"`
	// Time is in Unix milliseconds.
	Time int64 `json:"timestamp"`
	// Turn is the same for all the messages of one turn.
	Turn string `json:"turn,omitzero"`
	// Imported marks the mirror of the source thread.
	Imported bool `json:"imported,omitzero"`
	// Steered marks a user message that joins a turn that is under way.
	Steered bool `json:"steered,omitzero"`
	// IdempotencyKey is set on a message that was sent from here. It is also
	// the [Turn.ID] of that Send.
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
	// Delivery is "queued", "sending", "delivered", "undelivered" (it may be
	// sent again) or "uncertain" (it may have arrived, and is not sent again).
	// A message moves to the end, under a new ID, when it is sent or joins a turn.
	Delivery model.Delivery `json:"delivery,omitzero"`
	// Status is how the message's turn ended, Cause what cut it short, and
	// Failure why it failed.
	Status  Status `json:"status,omitzero"`
	Cause   Cause  `json:"cause,omitzero"`
	Failure string `json:"failure,omitzero"`
	// CanFork is true for a user message that a fork can cut before.
	CanFork bool `json:"canFork,omitzero"`
}
