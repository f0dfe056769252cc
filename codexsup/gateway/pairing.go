package gateway

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Pairing manages a Gateway's nodes. A [Gateway] does it as the owner, and a
// [Client] asks one.
//
// A node is named by its id, by the start of its id, by its display name or by
// its PendingRequestID. That last changes with what the node asks for, so it
// approves exactly what was shown.
type Pairing interface {
	ListNodes(ctx context.Context) ([]NodeStatus, error)
	WatchNodes(ctx context.Context) iter.Seq2[[]NodeStatus, error]
	ApproveNode(ctx context.Context, node string) (Approval, error)
	AllowNode(ctx context.Context, node string, access ...nodecmd.Access) (Approval, error)
	RejectNode(ctx context.Context, node string) error
	RevokeNode(ctx context.Context, node string) error

	Invite(ctx context.Context, opts InviteOptions) (Invitation, error)
	NodeToken(ctx context.Context) (string, error)
	OperatorToken(ctx context.Context, scope codexsup.Scope) (string, error)
	ListTokens(ctx context.Context) ([]Token, error)
	CancelToken(ctx context.Context, id string) error
}

// NodeStatus is a node that is paired, or asks to be.
type NodeStatus struct {
	NodeID string `json:"nodeId"`
	// DisplayName, Platform, DeviceFamily and Version are the node's own word.
	DisplayName  string   `json:"displayName,omitzero"`
	Platform     string   `json:"platform,omitzero"`
	DeviceFamily string   `json:"deviceFamily,omitzero"`
	Version      string   `json:"version,omitzero"`
	RemoteIP     string   `json:"remoteIp,omitzero"`
	Caps         []string `json:"caps"`
	// Commands are those that are declared, approved and allowed.
	Commands []string `json:"commands"`
	// Paired means that the device is approved, and so may connect.
	Paired bool `json:"paired"`
	// Connected is false while the node is Silent: its link is open, but it has
	// not answered for five seconds.
	Connected bool `json:"connected"`
	Silent    bool `json:"silent,omitzero"`
	// LastSeenAt is when a node that is not Connected last was, in Unix
	// milliseconds. It is 0 if that was before the Gateway opened.
	LastSeenAt       int64         `json:"lastSeenAt,omitzero"`
	ApprovalState    ApprovalState `json:"approvalState"`
	PendingRequestID string        `json:"pendingRequestId,omitzero"`
	// PendingCommands are those that an approval would add.
	PendingCommands []string `json:"pendingDeclaredCommands,omitempty"`
	// BlockedCommands are declared, but the node policy does not allow them.
	BlockedCommands []string `json:"blockedCommands,omitempty"`
	// DeclinedCommands were asked for and rejected. Approving DeclinedRequestID
	// grants them, and a [Rejected] device, after all.
	DeclinedCommands  []string `json:"declinedCommands,omitempty"`
	DeclinedRequestID string   `json:"declinedRequestId,omitzero"`
}

// Link is one word for a node: connected, silent, offline, waiting or rejected.
func (n NodeStatus) Link() string {
	switch {
	case n.Connected:
		return "connected"
	case n.Silent:
		return "silent"
	case n.Paired:
		return "offline"
	case n.ApprovalState == Rejected:
		return "rejected"
	}
	return "waiting"
}

// ApprovalState says how far a node's pairing has come.
type ApprovalState string

// The values of [NodeStatus.ApprovalState].
const (
	// PendingApproval is a node whose device or first commands wait.
	PendingApproval ApprovalState = "pending-approval"
	// PendingReapproval is a working node that has declared more.
	PendingReapproval ApprovalState = "pending-reapproval"
	Approved          ApprovalState = "approved"
	// Unapproved is a paired node with no command to use or to approve.
	Unapproved ApprovalState = "unapproved"
	// Rejected is a device that may not ask to pair.
	Rejected ApprovalState = "rejected"
)

// Approval is what [Gateway.ApproveNode] granted.
type Approval struct {
	// Device is true if the device was not paired before.
	Device   bool       `json:"device"`
	Commands []string   `json:"commands"`
	Node     NodeStatus `json:"node"`
}

// ListNodes returns the paired nodes and the devices that wait or were rejected, by name.
func (g *Gateway) ListNodes(context.Context) ([]NodeStatus, error) {
	if err := g.refresh(); err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.reconcile()
	return g.statuses(), nil
}

// ApproveNode grants whatever a node has pending: its device, and the commands
// that it declared and the policy allows. With nothing pending it grants nothing.
func (g *Gateway) ApproveNode(ctx context.Context, node string) (Approval, error) {
	found, err := g.findNode(ctx, node)
	if err != nil {
		return Approval{}, err
	}
	return g.grant(ctx, found, found.asked(node))
}

// asked returns the commands that an approval of the node by that name is for.
func (n NodeStatus) asked(name string) []string {
	if n.ApprovalState == Rejected || n.DeclinedRequestID == strings.TrimSpace(name) {
		return n.DeclinedCommands
	}
	return n.PendingCommands
}

// grant pairs the device if need be, and approves the commands.
func (g *Gateway) grant(ctx context.Context, node NodeStatus, commands []string) (Approval, error) {
	err := g.update(func(r *registry) error {
		record, paired := r.Nodes[node.NodeID]
		if !paired {
			g.mu.Lock()
			knock := g.knocking[node.NodeID]
			g.mu.Unlock()
			var known bool
			if record.profile, known = r.Rejected[node.NodeID]; knock != nil {
				record.profile, known = knock.profile, true
			}
			if !known || node.Paired {
				return errNoNode(node.NodeID)
			}
			delete(r.Rejected, node.NodeID)
		}
		record.Approved = sortedSet(slices.Concat(record.Approved, commands))
		record.Declined = slices.DeleteFunc(record.Declined, func(c string) bool { return slices.Contains(commands, c) })
		r.Nodes[node.NodeID] = record
		return nil
	})
	if err != nil {
		return Approval{}, err
	}
	g.opts.Logger.Info("a node was approved", "node", node.NodeID, "commands", commands)
	now, err := g.findNode(ctx, node.NodeID)
	return Approval{Device: !node.Paired, Commands: commands, Node: now}, err
}

// RejectNode turns down whatever a node has pending, and it cannot ask for that
// again. A paired node keeps the commands that it had.
func (g *Gateway) RejectNode(ctx context.Context, node string) error {
	found, err := g.findNode(ctx, node)
	if err != nil {
		return err
	}
	return g.reject(found)
}

func (g *Gateway) reject(node NodeStatus) error {
	if node.PendingRequestID == "" {
		return codexsup.ErrNotFound.Errorf("the node asks for nothing; to take away what it has, revoke it")
	}
	g.opts.Logger.Info("a node is rejected", "node", node.NodeID, "commands", node.PendingCommands)
	if node.Paired {
		return g.amendNode(node.NodeID, func(record *pairedNode) {
			record.Declined = sortedSet(slices.Concat(record.Declined, node.PendingCommands))
		})
	}
	return g.update(func(r *registry) error {
		g.mu.Lock()
		defer g.mu.Unlock()
		knock := g.knocking[node.NodeID]
		if knock == nil {
			return errNoNode(node.NodeID)
		}
		r.Rejected[node.NodeID] = knock.profile
		return nil
	})
}

// RevokeNode forgets a node and cuts its connection. To come back it must be
// approved again. A device that only waits is rejected, and one that was
// rejected is forgotten, so that it may ask again.
func (g *Gateway) RevokeNode(ctx context.Context, node string) error {
	found, err := g.findNode(ctx, node)
	if err != nil {
		return err
	}
	if !found.Paired && found.ApprovalState != Rejected {
		return g.reject(found)
	}
	g.opts.Logger.Info("a node is revoked", "node", found.NodeID)
	return g.update(func(r *registry) error {
		delete(r.Nodes, found.NodeID)
		delete(r.Rejected, found.NodeID)
		maps.DeleteFunc(r.Invites, func(_ string, kept invite) bool { return kept.UsedBy == found.NodeID })
		return nil
	})
}

func (g *Gateway) amendNode(id string, edit func(*pairedNode)) error {
	return g.update(func(r *registry) error {
		record, paired := r.Nodes[id]
		if !paired {
			return errNoNode(id)
		}
		edit(&record)
		r.Nodes[id] = record
		return nil
	})
}

// minIDPrefix keeps a slip of the keyboard from naming a node.
const minIDPrefix = 4

func (g *Gateway) findNode(ctx context.Context, name string) (NodeStatus, error) {
	nodes, err := g.ListNodes(ctx)
	if err != nil {
		return NodeStatus{}, err
	}
	name = strings.TrimSpace(name)
	id := strings.TrimPrefix(strings.ToLower(name), codexsup.NodeHostPrefix)
	var matches []NodeStatus
	for _, node := range nodes {
		switch {
		case id == "":
		case node.NodeID == id || node.PendingRequestID == id || node.DeclinedRequestID == id:
			return node, nil
		// A node picks its own name, so one that looks like an id must not stand for it.
		case len(id) >= minIDPrefix && strings.HasPrefix(node.NodeID, id), node.DisplayName == name && !looksLikeID.MatchString(id):
			matches = append(matches, node)
		}
	}
	switch len(matches) {
	case 0:
		return NodeStatus{}, errNoNode(name)
	case 1:
		return matches[0], nil
	}
	return NodeStatus{}, codexsup.ErrInvalidArgument.Errorf("%.80q could mean %d nodes; give the whole id", name, len(matches)).Then(codexsup.StepListNodes, "")
}

func errNoNode(name string) error {
	return codexsup.ErrNotFound.Errorf("no node %.80q is paired or waiting; the list of nodes shows those that are", name).Then(codexsup.StepListNodes, "")
}

func (n NodeStatus) label() string { return cmp.Or(n.DisplayName, n.RemoteIP, n.NodeID) }

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
