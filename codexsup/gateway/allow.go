package gateway

import (
	"context"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

// AllowNode is [Gateway.ApproveNode], and also approves the node for these kinds
// of access, which [Options.AllowCommands] adds to the node policy. The node
// must consent too, before or afterwards. No other node gains anything.
func (g *Gateway) AllowNode(ctx context.Context, node string, access ...nodecmd.Access) (Approval, error) {
	found, err := g.findNode(ctx, node)
	if err != nil {
		return Approval{}, err
	}
	if err := g.allow(access); err != nil {
		return Approval{}, err
	}
	return g.grant(ctx, found, sortedSet(slices.Concat(found.asked(node), nodecmd.Commands(access...))))
}

// allow adds kinds of access to the node policy, if the host lets the Gateway change that.
func (g *Gateway) allow(access []nodecmd.Access) error {
	for _, kind := range access {
		if !slices.Contains(nodecmd.OptIns(), kind) {
			return codexsup.ErrInvalidArgument.Errorf("%.40q is not something that a node can be allowed; choose among %v", kind, nodecmd.OptIns())
		}
	}
	if len(access) == 0 || g.opts.AllowCommands == nil {
		return nil
	}
	policy, err := g.opts.AllowCommands(nodecmd.Commands(access...))
	if err == nil {
		g.SetNodePolicy(policy)
	}
	return err
}

type allowParams struct {
	nodeRef
	Allow []nodecmd.Access `json:"allow"`
}

var allowNodeMethod = writing("codexsup.nodes.allow", func(ctx context.Context, c *call, p allowParams) (Approval, error) {
	return c.server.AllowNode(ctx, p.NodeID, p.Allow...)
}, codexsup.ScopeAdmin)

// AllowNode is [Gateway.AllowNode]. It needs [codexsup.ScopeAdmin].
func (c *Client) AllowNode(ctx context.Context, node string, access ...nodecmd.Access) (Approval, error) {
	return allowNodeMethod.ask(ctx, c, allowParams{nodeRef{node}, access})
}
