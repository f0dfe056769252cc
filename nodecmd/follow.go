package nodecmd

import (
	"cmp"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// Follow streams a thread's events as another Codex on the node writes them.
var Follow = DefineStream[FollowParams, None, api.Event, None]("codexsup.thread.follow.v1", Reads)

// FollowParams names the thread of a [Follow].
type FollowParams struct {
	ThreadID string `json:"threadId"`
	// SinceTurn is the turn to begin with, in place of the newest.
	SinceTurn string `json:"sinceTurnId,omitzero"`
}

func (p *FollowParams) check() error {
	return cmp.Or(required("threadId", &p.ThreadID, maxID), optional("sinceTurnId", &p.SinceTurn, maxID))
}
