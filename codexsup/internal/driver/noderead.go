package driver

import (
	"cmp"
	"context"
	"iter"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// inspectOnNode also sets o.seen and the home that a new Chat is pinned to. A node lists no archived
// thread, so finding one there is the proof that it is not.
func (o *operation) inspectOnNode(e model.Effect) model.Result {
	node, err := o.s.Nodes.Continuable(e.Route)
	if err != nil {
		return failure(err)
	}
	ctx, cancel := context.WithTimeout(o.ctx, fleet.ReadTimeout)
	defer cancel()
	for page, err := range o.s.Nodes.Pages(ctx, node, nodecmd.ListParams{AgentID: o.Agent.Name, Limit: nodecmd.MaxRows}) {
		if err != nil {
			return failure(err)
		}
		for _, row := range page.Sessions {
			if row.ThreadID == e.Thread {
				if !fleet.Continues(page) {
					return failure(api.ErrIneligible.Errorf("the node can list this thread and not run it, because its Codex is not a local one over stdio"))
				}
				o.NewDetails.NodeHome = page.SourceHomeID
				o.seen = appserver.Thread{Name: row.Name, Cwd: row.Cwd, ModelProvider: row.ModelProvider}
				return model.Result{Seen: fleet.RowSighting(row)}
			}
		}
	}
	return failure(fleet.NotListed(e.Thread))
}

// turnsOnNode gives a node's turns, newest first: for a mirror the spec's one
// page, and for a tail no more than maxNodeTail.
func (o *operation) turnsOnNode(e model.Effect, firstPage int) iter.Seq2[appserver.Turn, error] {
	return func(yield func(appserver.Turn, error) bool) {
		node, err := o.s.Nodes.Continuable(e.Route)
		params := nodecmd.PageParams{AgentID: o.Agent.Name, ThreadID: e.Thread, Limit: min(firstPage+1, nodecmd.MaxPage)}
		params.SourceHomeID = cmp.Or(o.Chat.NodeHome, o.NewDetails.NodeHome)
		for left := maxNodeTail; err == nil; params.Limit = nodecmd.MaxPage {
			var page nodecmd.TurnPage
			page, err = o.s.Nodes.Turns(o.ctx, node, params)
			for i := 0; i < len(page.Turns) && err == nil; i++ {
				if left--; !yield(page.Turns[i], nil) || left == 0 {
					return
				}
			}
			if params.Cursor = page.NextCursor; err == nil && (params.Cursor == "" || len(page.Turns) == 0 || e.Kind == model.ReadMirror) {
				return
			}
		}
		yield(appserver.Turn{}, err)
	}
}
