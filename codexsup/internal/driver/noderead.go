package driver

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// inspectOnNode also sets the Name and Cwd of o.seen. A node lists no archived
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
				o.seen = appserver.Thread{Name: row.Name, Cwd: row.Cwd}
				return model.Result{Seen: fleet.RowSighting(row)}
			}
		}
	}
	return failure(fleet.NotListed(e.Thread))
}

// turnsOnNode gives one bounded page of turns, newest first.
func (o *operation) turnsOnNode(e model.Effect) iter.Seq2[appserver.Turn, error] {
	return func(yield func(appserver.Turn, error) bool) {
		var page nodecmd.TurnPage
		node, err := o.s.Nodes.Continuable(e.Route)
		if err == nil {
			page, err = o.s.Nodes.Turns(o.ctx, node, nodecmd.PageParams{AgentID: o.Agent.Name, ThreadID: e.Thread, Limit: nodecmd.MaxPage})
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
