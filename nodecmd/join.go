package nodecmd

import (
	"fmt"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// Join does one thing with a turn that the node's Codex daemon runs. Only
// [JoinEvents] gives items.
var Join = DefineStream[JoinParams, None, api.Event, JoinReply]("codexsup.join.v1", Turns)

// JoinAction is a method of the joined turn. With none, the turn is only named.
type JoinAction string

// The actions.
const (
	JoinEvents    JoinAction = "events"
	JoinRequests  JoinAction = "requests"
	JoinAnswer    JoinAction = "answer"
	JoinInterrupt JoinAction = "interrupt"
)

// JoinCall is one use of a joined turn.
type JoinCall struct {
	// TurnID is empty for the turn that runs now.
	TurnID    string     `json:"turnId,omitzero"`
	Action    JoinAction `json:"action,omitzero"`
	RequestID string     `json:"requestId,omitzero"`
	Answer    api.Answer `json:"answer,omitzero"`
}

// JoinParams are the parameters of [Join].
type JoinParams struct {
	ThreadID string `json:"threadId"`
	JoinCall
}

// JoinReply names the turn, and for [JoinRequests] what it waits for.
type JoinReply struct {
	TurnID   string        `json:"turnId"`
	Requests []api.Request `json:"requests,omitzero"`
	// Confirmed is for [JoinAnswer] what [api.JoinedTurn.Submit] reports.
	Confirmed bool `json:"confirmed,omitzero"`
}

// Check refuses a reply that names no turn.
func (r *JoinReply) Check() error {
	if r.TurnID == "" || len(r.TurnID) > maxTurnID {
		return fmt.Errorf("%w: it names no turn", ErrInvalid)
	}
	return nil
}
