package gateway

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/wire"
)

var looksLikeID = regexp.MustCompile(`^[0-9a-f]{32,}$`)

// The two steps of pairing, as their methods and events begin.
const (
	deviceStep = "device.pair"
	nodeStep   = "node.pair"
)

// pairRequest is a pending step as OpenClaw's clients know it.
type pairRequest struct {
	RequestID string `json:"requestId"`
	pairEntry
}

// pairEntry names a device in the first step, and a node in the second.
type pairEntry struct {
	DeviceID    string   `json:"deviceId,omitzero"`
	NodeID      string   `json:"nodeId,omitzero"`
	Role        string   `json:"role"`
	DisplayName string   `json:"displayName,omitzero"`
	Platform    string   `json:"platform,omitzero"`
	RemoteIP    string   `json:"remoteIp,omitzero"`
	Caps        []string `json:"caps"`
	Commands    []string `json:"commands"`
	Time        int64    `json:"ts,omitzero"`
}

func (n NodeStatus) pendingStep() string {
	if n.Paired {
		return nodeStep
	}
	return deviceStep
}

func (n NodeStatus) entry(step string, commands []string) pairEntry {
	entry := pairEntry{Role: wire.RoleNode, DisplayName: n.DisplayName, Platform: n.Platform, RemoteIP: n.RemoteIP, Caps: n.Caps, Commands: commands}
	if step == deviceStep {
		entry.DeviceID = n.NodeID
	} else {
		entry.NodeID = n.NodeID
	}
	return entry
}

func (r pairRequest) step() string {
	if r.DeviceID != "" {
		return deviceStep
	}
	return nodeStep
}

// change edits what g.mu guards, and then works out what follows from it.
func (g *Gateway) change(edit func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	edit()
	g.reconcile()
}

// reconcile makes the connections, the fleet and the pending requests agree
// with the registry and the policy, and tells of each difference.
func (g *Gateway) reconcile() {
	for id, knock := range g.knocking {
		_, rejected := g.registry.Rejected[id]
		if _, paired := g.registry.Nodes[id]; paired || rejected || g.lapsed(knock) {
			delete(g.knocking, id)
		}
	}
	for id, link := range g.links {
		if _, paired := g.registry.Nodes[id]; !paired {
			link.cut()
			delete(g.links, id)
		}
	}
	statuses := g.statuses()
	g.reconcileRequests(statuses)
	g.reconcileFleet(statuses)
	g.reconcileWatchers(statuses)
}

func (g *Gateway) statuses() []NodeStatus {
	statuses := make([]NodeStatus, 0, len(g.registry.Nodes)+len(g.knocking))
	for id, record := range g.registry.Nodes {
		statuses = append(statuses, g.status(id, record, true))
	}
	for id, knock := range g.knocking {
		statuses = append(statuses, g.status(id, pairedNode{profile: knock.profile}, false))
	}
	for id, device := range g.registry.Rejected {
		n := g.status(id, pairedNode{profile: device, Declined: device.Declared}, false)
		n.ApprovalState, n.PendingRequestID, n.DeclinedRequestID = Rejected, "", n.declinedID()
		statuses = append(statuses, n)
	}
	slices.SortFunc(statuses, func(a, b NodeStatus) int {
		return cmp.Or(cmp.Compare(a.label(), b.label()), cmp.Compare(a.NodeID, b.NodeID))
	})
	return statuses
}

func (g *Gateway) status(id string, record pairedNode, paired bool) NodeStatus {
	n := NodeStatus{
		NodeID: id, DisplayName: record.DisplayName, Platform: record.Platform, DeviceFamily: record.DeviceFamily,
		Version: record.Version, RemoteIP: record.RemoteIP, Caps: slices.Clone(record.Caps), Paired: paired,
	}
	if l := g.links[id]; l != nil {
		n.Connected, n.Silent = !l.silent, l.silent
	}
	if !n.Connected {
		n.LastSeenAt = g.lastSeen[id]
	}
	for _, command := range record.Declared {
		switch {
		case !g.policy.Allowed(command):
			n.BlockedCommands = append(n.BlockedCommands, command)
		case slices.Contains(record.Approved, command):
			n.Commands = append(n.Commands, command)
		case slices.Contains(record.Declined, command):
			n.DeclinedCommands = append(n.DeclinedCommands, command)
		default:
			n.PendingCommands = append(n.PendingCommands, command)
		}
	}
	pending := !paired || len(n.PendingCommands) > 0
	switch working := len(n.Commands) > 0; {
	case pending && working:
		n.ApprovalState = PendingReapproval
	case pending:
		n.ApprovalState = PendingApproval
	case working:
		n.ApprovalState = Approved
	default:
		n.ApprovalState = Unapproved
	}
	if pending {
		// The id stands for what is asked, so asking for more voids it.
		n.PendingRequestID = hashToken(n.pendingStep() + id + strings.Join(n.PendingCommands, " "))[:32]
	}
	if len(n.DeclinedCommands) > 0 {
		n.DeclinedRequestID = n.declinedID()
	}
	return n
}

func (n NodeStatus) declinedID() string {
	return hashToken("declined" + n.NodeID + strings.Join(n.DeclinedCommands, " "))[:32]
}

func (g *Gateway) reconcileRequests(statuses []NodeStatus) {
	before := g.requests
	g.requests = map[string]pairRequest{}
	for _, n := range statuses {
		if n.PendingRequestID == "" {
			continue
		}
		request, known := before[n.PendingRequestID]
		if !known {
			request = pairRequest{n.PendingRequestID, n.entry(n.pendingStep(), slices.Clone(n.PendingCommands))}
			request.Time = time.Now().UnixMilli()
			g.opts.Logger.Info("a node waits for approval", "node", n.NodeID, "name", n.DisplayName, "commands", n.PendingCommands)
			g.announce(request.step()+".requested", request, (*operator).pairs)
		}
		g.requests[n.PendingRequestID] = request
		delete(before, n.PendingRequestID)
	}
	for _, request := range before {
		g.announceResolved(request)
	}
}

func (g *Gateway) announceResolved(request pairRequest) {
	resolved := wire.PairResolved{RequestID: request.RequestID, DeviceID: request.DeviceID, NodeID: request.NodeID, Decision: "rejected", Time: time.Now().UnixMilli()}
	record, paired := g.registry.Nodes[request.DeviceID+request.NodeID]
	withheld := func(command string) bool { return !slices.Contains(record.Approved, command) }
	if paired && (request.step() == deviceStep || !slices.ContainsFunc(request.Commands, withheld)) {
		resolved.Decision = "approved"
	}
	g.announce(request.step()+".resolved", resolved, (*operator).pairs)
	if link := g.links[request.NodeID]; link != nil {
		_ = link.postEvent(wire.EventNodePairResolved, resolved) // a node that has left needs no telling
	}
}

func (g *Gateway) reconcileFleet(statuses []NodeStatus) {
	before := make(map[string]codexsup.Node, len(g.fleet))
	for _, node := range g.fleet {
		before[node.ID] = node
	}
	g.fleet = nil
	for _, n := range statuses {
		if !n.Paired {
			continue
		}
		node := codexsup.Node{ID: n.NodeID, Label: n.label(), Connected: n.Connected, Commands: slices.Clip(n.Commands)}
		g.fleet = append(g.fleet, node)
		if was := before[node.ID]; was.Label != node.Label || was.Connected != node.Connected || !slices.Equal(was.Commands, node.Commands) {
			g.notify(node.ID)
		}
		delete(before, node.ID)
	}
	for id := range before {
		g.notify(id)
	}
}
