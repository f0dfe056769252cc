package gateway

import (
	"context"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	// nodeGrace is how long a partial list waits for a node, as OpenClaw's does.
	nodeGrace = 250 * time.Millisecond
	// maxPartialLists bounds a connection's lists that may outlive their replies.
	maxPartialLists = 8
)

// mayBePartial reports whether a caller that allows it can do without a slow
// node: it gets the hosts' events, and has asked for no particular host or page.
func (c *call) mayBePartial(p listParams) bool {
	return p.ProgressID != "" && c.socket != nil && len(p.HostIDs) == 0 && len(p.Cursors) == 0
}

// promptHosts is eachHost, which returns once this machine's hosts have answered
// and the nodes have had [nodeGrace]. A node that is late is Pending, and publish
// gets its page afterwards.
func (c *call) promptHosts(ctx context.Context, p listParams, publish func(codexsup.Host) bool) ([]codexsup.Host, error) {
	parts := adapter.Of(c.sup)
	agent, err := parts.Homes.Current().Agent(p.Agent)
	if err != nil || c.partialLists.Load() >= maxPartialLists {
		return c.eachHost(ctx, p, publish)
	}
	type step struct {
		host  codexsup.Host
		err   error
		ended bool
	}
	// Once the reply has gone, the list goes on for its events alone.
	steps, replied := make(chan step), make(chan struct{})
	defer close(replied)
	tell := func(s step) {
		select {
		case steps <- s:
		case <-replied:
		}
	}
	c.partialLists.Add(1)
	go func() {
		defer c.partialLists.Add(-1)
		ctx, cancel := syncx.Until(context.WithoutCancel(ctx), c.server.life)
		defer cancel()
		_, err := c.eachHost(ctx, p, func(host codexsup.Host) bool {
			publish(host)
			tell(step{host: host})
			return false
		})
		tell(step{err: err, ended: true})
	}()

	var hosts []codexsup.Host
	grace := time.After(nodeGrace)
	for local := len(agent.Hosts); local > 0 || grace != nil; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-grace:
			grace = nil
		case s := <-steps:
			if s.err != nil {
				return nil, s.err
			} else if s.ended {
				slices.SortFunc(hosts, codexsup.CompareHosts)
				return hosts, nil
			}
			if hosts = append(hosts, s.host); s.host.NodeID == "" {
				local--
			}
		}
	}
	for _, node := range parts.Nodes.Hosts() {
		if !slices.ContainsFunc(hosts, func(h codexsup.Host) bool { return h.NodeID == node.ID }) {
			late := fleet.HostOf(node)
			late.Pending = true
			hosts = append(hosts, late)
		}
	}
	slices.SortFunc(hosts, codexsup.CompareHosts)
	return hosts, nil
}
