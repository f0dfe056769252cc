package node

import (
	"context"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() { handleStream(nodecmd.Status, (*node).pushStatus) }

func (n *node) pushStatus(ctx context.Context, _ nodecmd.None, s stream[nodecmd.None, nodecmd.StatusReport]) (nodecmd.None, error) {
	// This machine's own Chats are no more on offer here than in the catalog.
	threads := func(items []codexsup.Work) []codexsup.Work {
		items = slices.DeleteFunc(items, func(w codexsup.Work) bool { return w.SessionKey != "" })
		return items[:min(len(items), nodecmd.MaxStatusItems)]
	}
	for overview, err := range n.sup.WatchStatus(ctx, codexsup.StatusQuery{HostIDs: userHome().HostIDs}) {
		if err != nil {
			return nodecmd.None{}, err
		}
		report := nodecmd.StatusReport{Items: threads(overview.Items), Changed: threads(overview.Changed)}
		for _, failure := range overview.Errors {
			report.Error = failure.Error
		}
		if err := s.push(report); err != nil {
			return nodecmd.None{}, err
		}
	}
	return nodecmd.None{}, ctx.Err()
}
