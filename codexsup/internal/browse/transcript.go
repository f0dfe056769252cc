package browse

import (
	"cmp"
	"context"
	"errors"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// Transcript serves the Supervisor's method of that name.
func (s *Browser) Transcript(ctx context.Context, ref api.Ref, page api.Page) (api.Transcript, error) {
	t, err := s.Targets.Locate(ref)
	switch {
	case err != nil:
		return api.Transcript{}, err
	case page.Limit < 0 || page.Limit > api.MaxPageTurns:
		return api.Transcript{}, api.ErrInvalidArgument.Errorf("the limit is %d, and must be from 1 to %d turns; follow the cursor for more", page.Limit, api.MaxPageTurns)
	case len(page.Cursor) > target.MaxQueryText:
		return api.Transcript{}, explain.BadCursor()
	case page.Turn != "" && page.Cursor != "":
		return api.Transcript{}, api.ErrInvalidArgument.Errorf("a page begins at a turn or at a cursor; give only one")
	}
	page.Limit = cmp.Or(page.Limit, api.MaxPageTurns)
	if t, err = s.Targets.Complete(ctx, t); err != nil {
		return api.Transcript{}, err
	}
	if t.Home == nil {
		return s.transcriptOnNode(ctx, t, page)
	}
	transcript, err := s.localTranscript(ctx, t, page)
	if err != nil {
		return api.Transcript{}, explain.Native(err, t.Thread)
	}
	return transcript, nil
}

func (s *Browser) transcriptOnNode(ctx context.Context, t target.Target, page api.Page) (transcript api.Transcript, err error) {
	read := func(cursor string, limit int) (api.Transcript, error) {
		return s.Nodes.Transcript(ctx, t.NodeID, t.Agent.Name, t.Thread, api.Page{Cursor: cursor, Limit: limit})
	}
	var newer string
	if page.Turn != "" {
		page.Cursor, newer, err = seekTurn(func(cursor string, limit int) ([]appserver.Turn, string, error) {
			listed, err := read(cursor, limit)
			return listed.Turns, listed.NextCursor, err
		}, api.MaxPageTurns, t.Thread, page)
	}
	if err == nil {
		transcript, err = read(page.Cursor, page.Limit)
	}
	if transcript.Newer = newer; err == nil && page.Row {
		transcript.Session, err = s.rowOnNode(ctx, t)
	}
	return transcript, err
}

func (s *Browser) localTranscript(ctx context.Context, t target.Target, page api.Page) (transcript api.Transcript, err error) {
	lease, err := t.Home.Read(ctx)
	if err != nil {
		return api.Transcript{}, err
	}
	defer lease.Release()
	thread, err := t.Home.ReadUnarchived(ctx, lease.Conn, t.Thread)
	var newer string
	if err == nil && page.Turn != "" {
		page.Cursor, newer, err = seekTurn(func(cursor string, limit int) ([]appserver.Turn, string, error) {
			listed, err := lease.ListTurns(ctx, appserver.TurnsParams{ThreadID: t.Thread, Cursor: cursor, Limit: limit, ItemsView: homes.BareView})
			if err == nil && cursor == "" && len(listed.Turns) == 0 && homes.LacksHistory(thread) {
				err = explain.NoHistory(t.Thread)
			}
			return listed.Turns, listed.NextCursor, err
		}, homes.NativePage, t.Thread, page)
	}
	if err == nil {
		transcript, err = readPage(ctx, lease.Conn, thread, page)
	}
	if transcript.Newer = newer; err == nil && page.Row {
		transcript.Session, err = s.rowOf(ctx, t.Agent, t.Home, thread)
	}
	return transcript, err
}

func readPage(ctx context.Context, conn *appserver.Conn, thread appserver.Thread, page api.Page) (api.Transcript, error) {
	id := thread.ID
	params := appserver.TurnsParams{ThreadID: id, Cursor: page.Cursor, Limit: page.Limit}
	for {
		native, err := conn.ListTurns(ctx, params)
		tooLarge := errors.Is(err, appserver.ErrTooLarge) || native.Size > api.MaxTranscriptBytes
		switch {
		case tooLarge && params.Limit > 1:
			params.Limit = max(1, turnsThatFit(native, params.Limit))
			continue
		case tooLarge:
			return api.Transcript{}, stepOver(ctx, conn, params)
		case err != nil && !errors.Is(err, appserver.ErrNotMaterialized):
			return api.Transcript{}, err
		case len(native.Turns) == 0 && page.Cursor == "" && homes.LacksHistory(thread):
			return api.Transcript{}, explain.NoHistory(id)
		}
		return api.Transcript{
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
		if size > api.MaxTranscriptBytes {
			return min(i, limit-1)
		}
	}
	return limit / 2
}

// stepOver gives the error for one oversized turn, with the way past it.
func stepOver(ctx context.Context, conn *appserver.Conn, params appserver.TurnsParams) error {
	params.ItemsView = homes.BareView
	bare, err := conn.ListTurns(ctx, params)
	if err != nil {
		return err
	}
	return explain.OversizedTurn(params.ThreadID, bare.NextCursor)
}
