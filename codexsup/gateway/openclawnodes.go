package gateway

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/wire"
)

type nodeRef struct {
	NodeID string `json:"nodeId"`
}

type nodesResult struct {
	Time  int64        `json:"ts"`
	Nodes []NodeStatus `json:"nodes"`
}

// pairedNodes leaves out the devices that wait, which take more than read scope to see.
func pairedNodes(ctx context.Context, c *call, _ none) (nodesResult, error) {
	nodes, err := c.server.ListNodes(ctx)
	return nodesResult{time.Now().UnixMilli(), slices.DeleteFunc(nodes, func(n NodeStatus) bool { return !n.Paired })}, err
}

var _ = reading("node.list", pairedNodes, codexsup.ScopeRead).leniently()

var _ = reading("node.describe", func(ctx context.Context, c *call, p nodeRef) (NodeStatus, error) {
	listed, err := pairedNodes(ctx, c, none{})
	for _, node := range listed.Nodes {
		if node.NodeID == p.NodeID {
			return node, nil
		}
	}
	return NodeStatus{}, cmp.Or(err, errNoNode(p.NodeID))
}, codexsup.ScopeRead)

const maxRawTimeout = 2 * time.Minute

type nodeInvokeParams struct {
	nodeRef
	Command   string    `json:"command"`
	Params    jsonx.Raw `json:"params"`
	TimeoutMs int64     `json:"timeoutMs"`
}

type nodeInvokeResult struct {
	done
	nodeRef
	Command     string    `json:"command"`
	Payload     jsonx.Raw `json:"payload"`
	PayloadJSON *string   `json:"payloadJSON"`
}

var _ = reading("node.invoke", func(ctx context.Context, c *call, p nodeInvokeParams) (nodeInvokeResult, error) {
	parts := adapter.Of(c.sup)
	if _, err := parts.Targets.OpenCatalog(""); err != nil {
		return nodeInvokeResult{}, err
	}
	reply, err := parts.Nodes.ReadNode(ctx, codexsup.Invocation{NodeID: p.NodeID, Command: p.Command, Params: p.Params, Timeout: milliseconds(p.TimeoutMs, maxRawTimeout)})
	if err == nil {
		return nodeInvokeResult{done: done{true}, nodeRef: p.nodeRef, Command: p.Command, Payload: reply}, nil
	}
	refusal := failure(err)
	if said, answered := errors.AsType[*codexsup.NodeError](err); answered {
		// Its message may name a path on the node.
		refusal.Code, refusal.Details.NodeError = wire.Unavailable, &wire.InvokeError{Code: said.Code}
	}
	return nodeInvokeResult{}, refusal
}).leniently()

type pairListResult struct {
	Pending []pairRequest `json:"pending"`
	Paired  []pairEntry   `json:"paired"`
}

func pairList(step string) {
	reading(step+".list", func(ctx context.Context, c *call, _ none) (result pairListResult, err error) {
		g := c.server
		nodes, err := g.ListNodes(ctx)
		g.mu.Lock()
		defer g.mu.Unlock()
		for _, n := range nodes {
			if request, pending := g.requests[n.PendingRequestID]; pending && request.step() == step {
				result.Pending = append(result.Pending, request)
			}
			if n.Paired && (step == deviceStep || len(n.Commands) > 0) {
				result.Paired = append(result.Paired, n.entry(step, n.Commands))
			}
		}
		return result, err
	}, codexsup.ScopePairing).leniently()
}

type requestRef struct {
	RequestID string `json:"requestId"`
}

type pairResult struct {
	RequestID string     `json:"requestId,omitzero"`
	DeviceID  string     `json:"deviceId,omitzero"`
	NodeID    string     `json:"nodeId,omitzero"`
	Device    *pairEntry `json:"device,omitzero"`
	Node      *pairEntry `json:"node,omitzero"`
}

func (g *Gateway) findRequest(ctx context.Context, step, id string) (NodeStatus, error) {
	nodes, err := g.ListNodes(ctx)
	for _, n := range nodes {
		if id != "" && n.PendingRequestID == id && n.pendingStep() == step {
			return n, nil
		}
	}
	return NodeStatus{}, cmp.Or(err, error(codexsup.ErrNotFound.Errorf("unknown requestId; %s.list shows what is pending", step)))
}

func pairApprove(step string) {
	needs := []codexsup.Scope{codexsup.ScopePairing}
	if step == nodeStep {
		needs = append(needs, codexsup.ScopeWrite)
	}
	writing(step+".approve", func(ctx context.Context, c *call, p requestRef) (pairResult, error) {
		n, err := c.server.findRequest(ctx, step, p.RequestID)
		if err != nil {
			return pairResult{}, err
		}
		if step == deviceStep {
			_, err := c.server.grant(ctx, n, nil)
			return pairResult{RequestID: p.RequestID, Device: new(n.entry(step, nil))}, err
		}
		approval, err := c.server.grant(ctx, n, n.PendingCommands)
		return pairResult{RequestID: p.RequestID, Node: new(n.entry(step, approval.Node.Commands))}, err
	}, needs...)
}

func pairReject(step string) {
	writing(step+".reject", func(ctx context.Context, c *call, p requestRef) (pairResult, error) {
		n, err := c.server.findRequest(ctx, step, p.RequestID)
		if err != nil {
			return pairResult{}, err
		}
		entry := n.entry(step, nil)
		return pairResult{RequestID: p.RequestID, DeviceID: entry.DeviceID, NodeID: entry.NodeID}, c.server.reject(n)
	}, codexsup.ScopePairing)
}

type removal struct {
	DeviceID string `json:"deviceId,omitzero"`
	NodeID   string `json:"nodeId,omitzero"`
}

func pairRemove(step string) {
	writing(step+".remove", func(ctx context.Context, c *call, p removal) (removal, error) {
		return p, c.server.RevokeNode(ctx, cmp.Or(p.DeviceID, p.NodeID))
	}, codexsup.ScopePairing)
}

func init() {
	for _, step := range []string{deviceStep, nodeStep} {
		pairList(step)
		pairApprove(step)
		pairReject(step)
		pairRemove(step)
		event(step+".requested", nil)
		event(step+".resolved", nil)
	}
}
