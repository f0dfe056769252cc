package api

import (
	"github.com/codexsup/go-sdk/appserver"
)

const (
	// MaxPageTurns is the largest [Page.Limit].
	MaxPageTurns = 20
	// MaxTranscriptBytes leaves room in 20 MiB for the thread's id and title.
	MaxTranscriptBytes = 20<<20 - 4<<10
)

// Page selects part of a transcript. The zero value is the newest page.
type Page struct {
	// Limit is the number of turns: 1 to 20, or 0 for 20.
	Limit  int    `json:"limit,omitzero"`
	Cursor string `json:"cursor,omitzero"`
	// Turn, in place of Cursor, makes that turn the page's newest. It is a turn's id, whole or short.
	Turn string `json:"turn,omitzero"`
	// Row asks for [Transcript.Session].
	Row bool `json:"row,omitzero"`
}

// ShortTurnID is the form of a turn's id that is shown, and that [Page.Turn] takes.
func ShortTurnID(id string) string {
	// The oldest rollouts' turns are numbered, and short already.
	if len(id) < len("00000000-0000-0000-0000-000000000000") {
		return id
	}
	return ShortID(id)
}

// Transcript is a page of a thread, newest turn first.
type Transcript struct {
	// ThreadID is the whole id, and Name the thread's title.
	ThreadID string           `json:"threadId,omitzero"`
	Name     string           `json:"name,omitzero"`
	Turns    []appserver.Turn `json:"turns"`
	// NextCursor leads to older turns.
	NextCursor      string `json:"nextCursor,omitzero"`
	BackwardsCursor string `json:"backwardsCursor,omitzero"`
	// Newer is set if [Page.Turn] was, and newer turns exist. It is the Turn of the page that has the next of them.
	Newer string `json:"newer,omitzero"`
	// Session is the thread's row with its Opening, if [Page.Row] asked for it. An OpenClaw node gives none.
	Session *Session `json:"session,omitzero"`
}
