package codexsup

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

var errNoFleet = ErrUnavailable.Errorf("not built yet")

// nodeHosts returns the paired nodes that offer a catalog, by label.
func (s *Supervisor) nodeHosts() []Node { return nil }

// listOnNode returns one page of a node's catalog, or the host with its Error.
// The query is valid and has its Limit. The caller adds each SessionKey.
func (s *Supervisor) listOnNode(ctx context.Context, a *agent, node Node, q Query) Host {
	return Host{}
}

// watchNodes gives the changes on nodes until ctx ends.
func (s *Supervisor) watchNodes(ctx context.Context, a *agent) iter.Seq[Change] {
	return func(func(Change) bool) {}
}

// transcriptOnNode takes a whole thread id and a valid page with its Limit.
func (s *Supervisor) transcriptOnNode(ctx context.Context, t target, page Page) (Transcript, error) {
	return Transcript{}, errNoFleet
}

// inspectOnNode also sets the Name and Cwd of o.seen.
func (o *operation) inspectOnNode(e model.Effect) model.Result { return failure(errNoFleet) }

// turnsOnNode gives one bounded page of turns, newest first.
func (o *operation) turnsOnNode(e model.Effect) iter.Seq2[appserver.Turn, error] {
	return func(yield func(appserver.Turn, error) bool) { yield(appserver.Turn{}, errNoFleet) }
}

func (o *operation) runOnNode(e model.Effect) model.Result {
	return model.Result{Outcome: model.NotSent, Err: errNoFleet}
}
