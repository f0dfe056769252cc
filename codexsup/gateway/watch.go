package gateway

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
)

var watchMethod = streaming("codexsup.watch", func(ctx context.Context, c *call, q codexsup.Query) iter.Seq2[codexsup.Change, error] {
	return c.sup.Watch(ctx, q)
})

// Watch is [codexsup.Supervisor.Watch]. It outlasts a lost connection and a
// restart of the Gateway, and then asks for a resync of every host.
func (c *Client) Watch(ctx context.Context, q codexsup.Query) iter.Seq2[codexsup.Change, error] {
	return func(yield func(codexsup.Change, error) bool) {
		ready, hosts := false, map[string]bool{}
		for change, err := range watchMethod.keep(ctx, c, q, func() {}) {
			if change.HostID != "" {
				hosts[change.HostID] = true
			}
			if change.Type != codexsup.ChangeReady || !ready {
				if !yield(change, err) {
					return
				}
				ready = ready || change.Type == codexsup.ChangeReady
				continue
			}
			// If the list fails, the connection was lost again, and so this is done again.
			for host, err := range c.List(ctx, codexsup.Query{Agent: q.Agent, HostIDs: q.HostIDs, Limit: 1}) {
				if err == nil {
					hosts[host.HostID] = true
				}
			}
			for _, id := range slices.Sorted(maps.Keys(hosts)) {
				if !yield(codexsup.Change{Type: codexsup.ChangeResync, HostID: id}, nil) {
					return
				}
			}
		}
	}
}
