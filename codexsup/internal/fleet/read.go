package fleet

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Transcript takes a whole thread id and a valid page with its Limit.
func (s *Nodes) Transcript(ctx context.Context, nodeID, agent, thread string, page api.Page) (api.Transcript, error) {
	node, err := s.Live(nodeID, nodecmd.TurnsList)
	if err != nil {
		return api.Transcript{}, err
	}
	turns, err := s.Turns(ctx, node, nodecmd.PageParams{AgentID: agent, ThreadID: thread, Cursor: page.Cursor, Limit: page.Limit})
	if failure, answered := errors.AsType[*api.NodeError](err); answered {
		if past, ok := nodecmd.CursorPast(failure.Message); ok {
			return api.Transcript{}, explain.OversizedTurn(thread, past)
		}
	}
	if err != nil {
		return api.Transcript{}, err
	}
	return api.Transcript{ThreadID: thread, Name: turns.Name, Turns: turns.Turns, NextCursor: turns.NextCursor, BackwardsCursor: turns.BackwardsCursor}, nil
}

// Turns reads one page of a thread on a node.
func (s *Nodes) Turns(ctx context.Context, node api.Node, params nodecmd.PageParams) (nodecmd.TurnPage, error) {
	ctx, cancel := context.WithTimeout(ctx, ReadTimeout)
	defer cancel()
	page, err := Ask[nodecmd.TurnPage](ctx, s, node, nodecmd.TurnsList, params.ThreadID, params)
	switch {
	case err != nil:
	case len(page.Turns) > params.Limit:
		err = errBadReply(errors.New("it has more turns than were asked for"))
	case page.NextCursor != "" && page.NextCursor == params.Cursor:
		err = errBadReply(errors.New("its pages have no end"))
	}
	return page, err
}
