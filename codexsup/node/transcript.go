package node

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() {
	handleNamed(nodecmd.TurnsList, (*node).turns)
	handleNamed(nodecmd.TranscriptRead, (*node).items)
}

// exactly refuses a short id, which a later thread could come to share.
func exactly(thread string) (codexsup.Ref, error) {
	if len(thread) != len("00000000-0000-0000-0000-000000000000") {
		return codexsup.Ref{}, codexsup.ErrInvalidArgument.Errorf("%.80q is not a whole thread id", thread)
	}
	return codexsup.Ref{ThreadID: thread}, nil
}

func (n *node) listed(ctx context.Context, thread string) (codexsup.Ref, error) {
	ref, err := exactly(thread)
	if err != nil {
		return ref, err
	}
	return ref, n.parts.Targets.Listed(ctx, ref)
}

func (n *node) pinned(ctx context.Context, p nodecmd.PageParams) (codexsup.Ref, error) {
	if err := n.checkHome(p.SourceHomeID); err != nil {
		return codexsup.Ref{}, err
	}
	return n.listed(ctx, p.ThreadID)
}

// turns gives as many of the turns asked for as fit in a reply.
func (n *node) turns(ctx context.Context, p nodecmd.PageParams) (page nodecmd.TurnPage, err error) {
	ref, err := n.pinned(ctx, p)
	if err != nil {
		return page, err
	}
	for cursor, step := p.Cursor, codexsup.MaxPageTurns; len(page.Turns) < p.Limit; {
		more, err := n.turnPage(ctx, ref, cursor, min(step, p.Limit-len(page.Turns)))
		longer := more
		if len(page.Turns) > 0 {
			longer.Turns, longer.BackwardsCursor = slices.Concat(page.Turns, more.Turns), page.BackwardsCursor
		}
		if err == nil {
			_, err = nodecmd.Encode(longer)
		}
		switch err = codecError("the page", err); {
		case errors.Is(err, codexsup.ErrTooLarge) && len(page.Turns) > 0:
			return page, nil
		case errors.Is(err, codexsup.ErrTooLarge) && len(more.Turns) > 1:
			step = len(more.Turns) / 2
		case errors.Is(err, codexsup.ErrTooLarge):
			// The turn passed either the reply's bound, or already the Supervisor's.
			past := cmp.Or(more.NextCursor, codexsup.AsError(err).NextCursor)
			return page, codexsup.ErrTooLarge.Errorf("%s", nodecmd.OversizedTurn(past))
		case err != nil, more.NextCursor == "", len(more.Turns) == 0:
			return longer, err
		default:
			page, cursor = longer, more.NextCursor
		}
	}
	return page, nil
}

func (n *node) turnPage(ctx context.Context, ref codexsup.Ref, cursor string, limit int) (nodecmd.TurnPage, error) {
	t, err := n.sup.Transcript(ctx, ref, codexsup.Page{Cursor: cursor, Limit: limit})
	return nodecmd.TurnPage{Turns: t.Turns, NextCursor: t.NextCursor, BackwardsCursor: t.BackwardsCursor, Name: t.Name}, err
}

func (n *node) items(ctx context.Context, p nodecmd.PageParams) (nodecmd.ItemPage, error) {
	ref, err := n.pinned(ctx, p)
	if err != nil {
		return nodecmd.ItemPage{}, err
	}
	page, err := nodecmd.ReadItems(p, func(cursor string, limit int) (nodecmd.TurnPage, error) {
		return n.turnPage(ctx, ref, cursor, limit)
	})
	return page, codecError("the request", err)
}
