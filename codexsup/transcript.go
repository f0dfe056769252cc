package codexsup

import (
	"cmp"
	"context"
	"errors"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/model"
)

const (
	// MaxPageTurns is the largest [Page.Limit].
	MaxPageTurns = 20
	// maxTranscriptBytes leaves room in 20 MiB for the thread's id and title.
	maxTranscriptBytes = 20<<20 - 4<<10
)

// Page selects part of a transcript. The zero value is the newest page.
type Page struct {
	// Limit is the number of turns: 1 to 20, or 0 for 20.
	Limit  int    `json:"limit,omitzero"`
	Cursor string `json:"cursor,omitzero"`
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
}

// Transcript returns a page of a thread, newest turn first. It loads nothing,
// so it works on a thread that another process has open, and on one that is
// not in the catalog. An archived thread is [ErrIneligible].
//
// A page that would pass 20 MiB has fewer turns, and its cursor skips none.
// One turn of that size is [ErrTooLarge], and that error's NextCursor leads
// past the turn.
func (s *Supervisor) Transcript(ctx context.Context, ref Ref, page Page) (Transcript, error) {
	t, err := s.locate(ref)
	switch {
	case err != nil:
		return Transcript{}, err
	case page.Limit < 0 || page.Limit > MaxPageTurns:
		return Transcript{}, ErrInvalidArgument.Errorf("the limit is %d, and must be from 1 to %d turns; follow the cursor for more", page.Limit, MaxPageTurns)
	case len(page.Cursor) > maxQueryText:
		return Transcript{}, errBadCursor()
	}
	page.Limit = cmp.Or(page.Limit, MaxPageTurns)
	if t, err = s.complete(ctx, t); err != nil {
		return Transcript{}, err
	}
	if t.home == nil {
		return s.transcriptOnNode(ctx, t, page)
	}
	transcript, err := t.home.transcript(ctx, t.thread, page)
	if err != nil {
		return Transcript{}, nativeError(err, t.thread)
	}
	return transcript, nil
}

// readUnarchived is readThread for those who may not read an archived thread.
func (h *home) readUnarchived(ctx context.Context, conn *appserver.Conn, id string) (appserver.Thread, error) {
	thread, err := h.readThread(ctx, conn, id)
	if err == nil && thread.Archived() {
		err = refusal(model.ThreadArchived, id)
	}
	return thread, err
}

func (h *home) transcript(ctx context.Context, id string, page Page) (Transcript, error) {
	lease, err := h.read(ctx)
	if err != nil {
		return Transcript{}, err
	}
	defer lease.Release()
	thread, err := h.readUnarchived(ctx, lease.Conn, id)
	if err != nil {
		return Transcript{}, err
	}
	params := appserver.TurnsParams{ThreadID: id, Cursor: page.Cursor, Limit: page.Limit}
	for {
		native, err := lease.ListTurns(ctx, params)
		tooLarge := errors.Is(err, appserver.ErrTooLarge) || native.Size > maxTranscriptBytes
		switch {
		case tooLarge && params.Limit > 1:
			params.Limit = max(1, turnsThatFit(native, params.Limit))
			continue
		case tooLarge:
			return Transcript{}, stepOver(ctx, lease.Conn, params)
		case err != nil && !errors.Is(err, appserver.ErrNotMaterialized):
			return Transcript{}, err
		case len(native.Turns) == 0 && page.Cursor == "" && lacksHistory(thread):
			return Transcript{}, errNoHistory(id)
		}
		return Transcript{
			ThreadID: id, Name: catalog.Title(thread), Turns: append([]appserver.Turn{}, native.Turns...),
			NextCursor: native.NextCursor, BackwardsCursor: native.BackwardsCursor,
		}, nil
	}
}

// turnsThatFit is a smaller limit than the one that gave this oversized page,
// which is empty if it could not even be read.
func turnsThatFit(page appserver.TurnPage, limit int) int {
	size := 0
	for i, turn := range page.Turns {
		for _, item := range turn.Items {
			size += len(item.Raw)
		}
		if size > maxTranscriptBytes {
			return min(i, limit-1)
		}
	}
	return limit / 2
}

// stepOver gives the error for one oversized turn, with the way past it.
func stepOver(ctx context.Context, conn *appserver.Conn, params appserver.TurnsParams) error {
	params.ItemsView = "notLoaded"
	bare, err := conn.ListTurns(ctx, params)
	if err != nil {
		return err
	}
	return errOversizedTurn(params.ThreadID, bare.NextCursor)
}

func errOversizedTurn(thread, past string) *Error {
	next := "it is the thread's oldest"
	if past != "" {
		next = "the older turns follow with --cursor '" + past + "'"
	}
	e := ErrTooLarge.Errorf("a turn of thread %s is too large for a page and can only be read in Codex; %s", thread, next)
	e.NextCursor = past
	return e
}

// lacksHistory reports whether a thread that shows no turns does have some.
// Codex keeps the turns of a paginated rollout in a database, which a copy of
// the file does not bring along.
func lacksHistory(thread appserver.Thread) bool {
	return thread.HasPreview && thread.HistoryMode == "paginated" && thread.Status.Type == appserver.StatusNotLoaded
}

func errNoHistory(id string) *Error {
	return ErrIneligible.Errorf("Codex shows no turns for thread %[1]s, as after its rollout was copied from another home; open it once with `codex resume %[1]s`", id)
}
