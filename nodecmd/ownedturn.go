package nodecmd

import (
	"cmp"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// Turn is all that a Gateway does to a turn that belongs to the node, and so
// outlasts the call, the link and the Gateway. It is one command, so that
// nobody can be allowed to start a turn and not to stop it.
var Turn = DefineStream[TurnCall, None, TurnEvent, TurnReply]("codexsup.turn.v2", Turns)

// Verb is what a [TurnCall] does.
type Verb string

// The verbs.
const (
	// Send, Ask and Compact start the turn Key, and reply once Codex has it.
	// Repeating one starts nothing.
	Send    Verb = "send"
	Ask     Verb = "ask"
	Compact Verb = "compact"
	// Attach streams the turn's events from its start to its end.
	Attach Verb = "attach"
	// Answer, Steer and Interrupt reply once the turn has taken them.
	Answer    Verb = "answer"
	Steer     Verb = "steer"
	Interrupt Verb = "interrupt"
	// Release replies once the node's Codex has let go of the thread. It takes no Key.
	Release Verb = "release"
)

// TurnCall is the parameters of [Turn].
type TurnCall struct {
	Verb     Verb   `json:"verb"`
	ThreadID string `json:"threadId"`
	// SourceHomeID is as in [PageParams].
	SourceHomeID string `json:"sourceHomeId,omitzero"`
	// Key names the turn, and is its message's client id in the thread.
	Key       string     `json:"key,omitzero"`
	Input     api.Input  `json:"input,omitzero"`
	RequestID string     `json:"requestId,omitzero"`
	Answer    api.Answer `json:"answer,omitzero"`
}

func (c *TurnCall) check() error {
	if c.Key == "" && c.Verb != Release {
		return invalid("key is missing")
	}
	return cmp.Or(required("threadId", &c.ThreadID, maxID), checkHome(&c.SourceHomeID), within("key", c.Key, maxID))
}

// TurnEvent is one event of an [Attach].
type TurnEvent struct {
	api.Event `json:",inline"`
	// Send is the client id of a user message, and Phase that of a reply.
	Send  string `json:"send,omitzero"`
	Phase string `json:"phase,omitzero"`
}

// TurnReply is the reply of [Turn].
type TurnReply struct {
	// Absent answers an [Attach] to a turn that did not run, and that no earlier
	// call can start any more. With neither this nor events, the node died as it
	// began the turn, and its thread does not show it.
	Absent bool `json:"absent,omitzero"`
}
