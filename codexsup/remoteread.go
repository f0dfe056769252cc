package codexsup

import (
	"context"
	"errors"
	"iter"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// transcriptOnNode takes a whole thread id and a valid page with its Limit.
func (s *Supervisor) transcriptOnNode(ctx context.Context, t target, page Page) (Transcript, error) {
	node, err := s.liveNode(t.nodeID, nodecmd.TurnsList)
	if err != nil {
		return Transcript{}, err
	}
	turns, err := s.nodeTurns(ctx, node, nodecmd.PageParams{AgentID: t.agent.name, ThreadID: t.thread, Cursor: page.Cursor, Limit: page.Limit})
	if failure, answered := errors.AsType[*NodeError](err); answered {
		if past, ok := nodecmd.CursorPast(failure.Message); ok {
			return Transcript{}, errOversizedTurn(t.thread, past)
		}
	}
	if err != nil {
		return Transcript{}, err
	}
	return Transcript{ThreadID: t.thread, Name: turns.Name, Turns: turns.Turns, NextCursor: turns.NextCursor, BackwardsCursor: turns.BackwardsCursor}, nil
}

func (s *Supervisor) nodeTurns(ctx context.Context, node Node, params nodecmd.PageParams) (nodecmd.TurnPage, error) {
	ctx, cancel := context.WithTimeout(ctx, nodeReadTimeout)
	defer cancel()
	page, err := askNode[nodecmd.TurnPage](ctx, s, node, nodecmd.TurnsList, params.ThreadID, params)
	switch {
	case err != nil:
	case len(page.Turns) > params.Limit:
		err = errBadReply(errors.New("it has more turns than were asked for"))
	case page.NextCursor != "" && page.NextCursor == params.Cursor:
		err = errBadReply(errors.New("its pages have no end"))
	}
	return page, err
}

// inspectOnNode also sets the Name and Cwd of o.seen. A node lists no archived
// thread, so finding one there is the proof that it is not.
func (o *operation) inspectOnNode(e model.Effect) model.Result {
	node, err := o.s.continuable(e.Route)
	if err != nil {
		return failure(err)
	}
	ctx, cancel := context.WithTimeout(o.ctx, nodeReadTimeout)
	defer cancel()
	for page, err := range o.s.nodePages(ctx, node, nodecmd.ListParams{AgentID: o.agent.name, Limit: nodecmd.MaxRows}) {
		if err != nil {
			return failure(err)
		}
		for _, row := range page.Sessions {
			if row.ThreadID == e.Thread {
				o.seen = appserver.Thread{Name: row.Name, Cwd: row.Cwd}
				return model.Result{Seen: rowSighting(row)}
			}
		}
	}
	return failure(errNotOnNode(e.Thread))
}

// turnsOnNode gives one bounded page of turns, newest first.
func (o *operation) turnsOnNode(e model.Effect) iter.Seq2[appserver.Turn, error] {
	return func(yield func(appserver.Turn, error) bool) {
		var page nodecmd.TurnPage
		node, err := o.s.continuable(e.Route)
		if err == nil {
			page, err = o.s.nodeTurns(o.ctx, node, nodecmd.PageParams{AgentID: o.agent.name, ThreadID: e.Thread, Limit: nodecmd.MaxPage})
		}
		if err != nil {
			yield(appserver.Turn{}, err)
			return
		}
		for _, turn := range page.Turns {
			if !yield(turn, nil) {
				return
			}
		}
	}
}
