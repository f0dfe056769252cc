package fleet

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Rows gives the rows of some threads of a node by id, with their openings.
// They serve display alone, so a node that fails or lacks the command gives none.
func (s *Nodes) Rows(ctx context.Context, nodeID string, threads []string) map[string]api.Session {
	node, err := s.Live(nodeID, nodecmd.ReadRows.Name)
	if err != nil || len(threads) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, nodeListTimeout)
	defer cancel()
	reply, err := Call(ctx, s, nodeID, nodecmd.ReadRows, nodecmd.RowsParams{ThreadIDs: threads})
	if err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) {
			s.life.Log.Warn("cannot read a node's rows", "node", nodeID, "error", err)
		}
		return nil
	}
	sessions := make(map[string]api.Session, len(reply.Rows))
	for _, opened := range reply.Rows {
		session := nodeSession(node, opened.Row)
		session.Opening = opened.Opening
		sessions[session.ThreadID] = session
	}
	return sessions
}
