package gateway

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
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

var nodeList = reading("node.list", pairedNodes, codexsup.ScopeRead).leniently()

var nodeDescribe = reading("node.describe", func(ctx context.Context, c *call, p nodeRef) (NodeStatus, error) {
	listed, err := pairedNodes(ctx, c, none{})
	for _, node := range listed.Nodes {
		if node.NodeID == p.NodeID {
			return node, nil
		}
	}
	return NodeStatus{}, cmp.Or(err, errNoNode(p.NodeID))
}, codexsup.ScopeRead)

// rawCommands are all that node.invoke passes on. A command that runs anything
// would get round the Supervisor's gates, and another's reply has paths in it.
var rawCommands = []string{nodecmd.ThreadsList, nodecmd.TurnsList, nodecmd.TranscriptRead}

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

var nodeInvoke = reading("node.invoke", func(ctx context.Context, c *call, p nodeInvokeParams) (nodeInvokeResult, error) {
	if !slices.Contains(rawCommands, p.Command) {
		return nodeInvokeResult{}, codexsup.ErrForbidden.Errorf("node.invoke only reads a node's catalog; to run a turn there, continue the thread and send to its Chat")
	}
	reply, err := c.server.Invoke(ctx, codexsup.Invocation{NodeID: p.NodeID, Command: p.Command, Params: p.Params, Timeout: milliseconds(p.TimeoutMs, maxRawTimeout)})
	if err == nil && p.Command == nodecmd.ThreadsList {
		if reply, err = withoutPreviews(reply); err != nil {
			return nodeInvokeResult{}, codexsup.ErrUnavailable.Errorf("the node's reply is not JSON of the command's shape; update the node")
		}
	}
	if err == nil {
		return nodeInvokeResult{done: done{true}, nodeRef: p.nodeRef, Command: p.Command, Payload: reply}, nil
	}
	cause := wire.InvokeError{Code: "DISCONNECTED", Message: err.Error()}
	switch said, answered := errors.AsType[*codexsup.NodeError](err); {
	case answered:
		cause = wire.InvokeError{Code: said.Code} // its message may name a path on the node
	case errors.Is(err, codexsup.ErrNotInvoked):
		cause.Code = "NOT_CONNECTED"
	case errors.Is(err, context.DeadlineExceeded):
		cause.Code = "TIMEOUT"
	}
	refusal := failure(codexsup.ErrUnavailable.Errorf("the node's command failed: %s", cause.Code))
	refusal.Details.NodeError = &cause
	return nodeInvokeResult{}, refusal
}, codexsup.ScopeWrite).leniently()

// withoutPreviews keeps only the members that a catalog row may have.
func withoutPreviews(reply jsonx.Raw) (jsonx.Raw, error) {
	page, err := nodecmd.Decode[nodecmd.ThreadPage](reply)
	if err != nil {
		return nil, err
	}
	return nodecmd.Encode(page)
}

type pairListResult struct {
	Pending []pairRequest `json:"pending"`
	Paired  []pairEntry   `json:"paired"`
}

func pairList(step string) method[none, pairListResult] {
	return reading(step+".list", func(ctx context.Context, c *call, _ none) (result pairListResult, err error) {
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

func pairApprove(step string) method[requestRef, pairResult] {
	needs := []codexsup.Scope{codexsup.ScopePairing}
	if step == nodeStep {
		needs = append(needs, codexsup.ScopeWrite)
	}
	return writing(step+".approve", func(ctx context.Context, c *call, p requestRef) (pairResult, error) {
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

func pairReject(step string) method[requestRef, pairResult] {
	return writing(step+".reject", func(ctx context.Context, c *call, p requestRef) (pairResult, error) {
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

func pairRemove(step string) method[removal, removal] {
	return writing(step+".remove", func(ctx context.Context, c *call, p removal) (removal, error) {
		return p, c.server.RevokeNode(ctx, cmp.Or(p.DeviceID, p.NodeID))
	}, codexsup.ScopePairing)
}

type tokenResult struct {
	Token string `json:"token"`
}

// The methods of [Pairing].
var (
	listNodesMethod = reading("codexsup.nodes.list", func(ctx context.Context, c *call, _ none) (nodesResult, error) {
		nodes, err := c.server.ListNodes(ctx)
		return nodesResult{time.Now().UnixMilli(), nodes}, err
	}, codexsup.ScopePairing)

	approveNodeMethod = writing("codexsup.nodes.approve", func(ctx context.Context, c *call, p nodeRef) (Approval, error) {
		return c.server.ApproveNode(ctx, p.NodeID)
	}, codexsup.ScopePairing, codexsup.ScopeWrite)

	revokeNodeMethod = writing("codexsup.nodes.revoke", func(ctx context.Context, c *call, p nodeRef) (done, error) {
		return finished(c.server.RevokeNode(ctx, p.NodeID))
	}, codexsup.ScopePairing)

	nodeTokenMethod = writing("codexsup.nodes.token", func(ctx context.Context, c *call, _ none) (tokenResult, error) {
		token, err := c.server.NodeToken(ctx)
		return tokenResult{token}, err
	}, codexsup.ScopePairing)
)
