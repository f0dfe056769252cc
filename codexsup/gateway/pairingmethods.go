package gateway

import (
	"context"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

var listNodesMethod = reading("codexsup.nodes.list", func(ctx context.Context, c *call, _ none) (nodesResult, error) {
	nodes, err := c.server.ListNodes(ctx)
	return nodesResult{time.Now().UnixMilli(), nodes}, err
}, codexsup.ScopePairing)

// ListNodes is [Gateway.ListNodes]. It needs [codexsup.ScopePairing], as all of [Pairing] does.
func (c *Client) ListNodes(ctx context.Context) ([]NodeStatus, error) {
	result, err := listNodesMethod.ask(ctx, c, none{})
	return result.Nodes, err
}

var approveNodeMethod = writing("codexsup.nodes.approve", func(ctx context.Context, c *call, p nodeRef) (Approval, error) {
	return c.server.ApproveNode(ctx, p.NodeID)
}, codexsup.ScopePairing, codexsup.ScopeWrite)

// ApproveNode is [Gateway.ApproveNode]. It needs [codexsup.ScopeWrite] too.
func (c *Client) ApproveNode(ctx context.Context, node string) (Approval, error) {
	return approveNodeMethod.ask(ctx, c, nodeRef{node})
}

var rejectNodeMethod = writing("codexsup.nodes.reject", func(ctx context.Context, c *call, p nodeRef) (done, error) {
	return finished(c.server.RejectNode(ctx, p.NodeID))
}, codexsup.ScopePairing)

// RejectNode is [Gateway.RejectNode].
func (c *Client) RejectNode(ctx context.Context, node string) error {
	return errorOnly(rejectNodeMethod.ask(ctx, c, nodeRef{node}))
}

var revokeNodeMethod = writing("codexsup.nodes.revoke", func(ctx context.Context, c *call, p nodeRef) (done, error) {
	return finished(c.server.RevokeNode(ctx, p.NodeID))
}, codexsup.ScopePairing)

// RevokeNode is [Gateway.RevokeNode].
func (c *Client) RevokeNode(ctx context.Context, node string) error {
	return errorOnly(revokeNodeMethod.ask(ctx, c, nodeRef{node}))
}

type tokenResult struct {
	Token string `json:"token"`
}

var nodeTokenMethod = writing("codexsup.nodes.token", func(ctx context.Context, c *call, _ none) (tokenResult, error) {
	token, err := c.server.NodeToken(ctx)
	return tokenResult{token}, err
}, codexsup.ScopePairing)

// NodeToken is [Gateway.NodeToken].
func (c *Client) NodeToken(ctx context.Context) (string, error) {
	result, err := nodeTokenMethod.ask(ctx, c, none{})
	return result.Token, err
}
