package gateway

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestPairingInOpenClawsTwoSteps(t *testing.T) {
	f := newFixture(t)
	admin, bystander := f.operator(codexsup.ScopeAdmin), f.operator(codexsup.ScopeWrite)
	opts := f.nodeOptions("box", nodecmd.ThreadsList, nodecmd.Resume, "system.run")
	opts.Token = f.g.Token()
	id := opts.Identity.ID()

	refusal := f.refusal(errOf(f.dialRaw(opts)))
	request := next[pairRequest](admin, "device.pair.requested")
	same(t, "the refusal, on loopback and with the owner's token", refusal.Details, wire.Details{
		Code: "PAIRING_REQUIRED", Reason: "not-paired", RequestID: request.RequestID, PauseReconnect: new(false), RecommendedNextStep: "wait_then_retry",
	})
	same(t, "the request after a retry", f.refusal(errOf(f.dialRaw(opts))).Details.RequestID, request.RequestID)
	same(t, "the pending devices", decode[pairListResult](t, admin.do("device.pair.list", "{}")).Pending, []pairRequest{request})
	same(t, "the nodes that read scope sees", len(decode[nodesResult](t, bystander.do("node.list", "{}")).Nodes), 0)
	first := `{"requestId":"` + request.RequestID + `"}`
	f.refusal(errOf(admin.try("node.pair.approve", first)))
	admin.do("device.pair.approve", first)
	same(t, "the first decision", next[wire.PairResolved](admin, "device.pair.resolved").Decision, "approved")

	node := must(f.dialRaw(opts))(t)
	same(t, "the fleet after one step", f.g.Nodes(), []codexsup.Node{{ID: id, Label: "box", Connected: true}})
	pending := decode[pairListResult](t, admin.do("node.pair.list", "{}")).Pending[0]
	same(t, "the commands that can be approved", pending.Commands, []string{nodecmd.ThreadsList})
	admin.do("node.pair.approve", `{"requestId":"`+pending.RequestID+`"}`)
	same(t, "what the node hears", next[wire.PairResolved](node, "node.pair.resolved").Decision, "approved")
	status := decode[NodeStatus](t, bystander.do("node.describe", `{"nodeId":"`+id+`"}`))
	same(t, "the state", status.ApprovalState, Approved)
	same(t, "the commands", status.Commands, []string{nodecmd.ThreadsList})
	same(t, "the blocked commands", status.BlockedCommands, []string{nodecmd.Resume, "system.run"})
	same(t, "the events of one who cannot pair", len(bystander.events), 0)

	admin.do("node.pair.remove", `{"nodeId":"`+id+`"}`)
	receive(f, node.Done())
}

func TestApproveGrantsAndShowsWhatIsPending(t *testing.T) {
	for _, remote := range []bool{false, true} {
		f := newFixture(t)
		var pairing Pairing = f.g
		if remote {
			pairing = f.client(f.g.Token())
		}
		opts := f.nodeOptions("box", readCommands...)
		opts.Token = must(pairing.NodeToken(f.ctx))(t)
		f.refusal(errOf(f.dialRaw(opts)))
		waiting := must(pairing.ListNodes(f.ctx))(t)[0]
		same(t, "the state", waiting.ApprovalState, PendingApproval)
		same(t, "the pending commands", waiting.PendingCommands, readCommands)

		approval := must(pairing.ApproveNode(f.ctx, strings.ToUpper(waiting.NodeID[:8])))(t)
		same(t, "the grant", []any{approval.Device, approval.Commands, approval.Node.ApprovalState}, []any{true, readCommands, Approved})
		again := must(pairing.ApproveNode(f.ctx, "box"))(t)
		same(t, "a second grant", []any{again.Device, len(again.Commands)}, []any{false, 0})

		node := must(f.dialRaw(opts))(t)
		f.ok(pairing.RevokeNode(f.ctx, "node:"+waiting.NodeID))
		receive(f, node.Done())
		same(t, "the fleet", len(f.g.Nodes()), 0)
		f.refused(pairing.RevokeNode(f.ctx, waiting.NodeID), codexsup.ErrNotFound)
		same(t, "the revoked node's refusal", f.refusal(errOf(f.dialRaw(opts))).Details.Code, wire.PairingRequired)
		opts.Token, opts.DeviceToken = "", node.Hello.Auth.DeviceToken
		same(t, "its device token's refusal", f.refusal(errOf(f.dialRaw(opts))).Details.Code, wire.DeviceTokenMismatch)
	}
}

func TestMoreCommandsNeedAnotherApproval(t *testing.T) {
	f := newFixture(t)
	opts := f.nodeOptions("box", nodecmd.ThreadsList)
	first := f.pair(opts)
	opts.Commands = append(opts.Commands, nodecmd.TurnsList, nodecmd.Resume)
	must(f.dialRaw(opts))(t)
	receive(f, first.Done())
	shown := f.status(first.id)
	same(t, "the state", shown.ApprovalState, PendingReapproval)
	same(t, "the commands that still work", f.g.Nodes()[0].Commands, []string{nodecmd.ThreadsList})

	f.g.SetNodePolicy(nodecmd.Policy{Allow: []string{nodecmd.Resume}})
	f.refused(errOf(f.g.ApproveNode(f.ctx, shown.PendingRequestID)), codexsup.ErrNotFound)
	same(t, "the grant", must(f.g.ApproveNode(f.ctx, f.status(first.id).PendingRequestID))(t).Commands, []string{nodecmd.TurnsList, nodecmd.Resume})

	f.g.SetNodePolicy(nodecmd.Policy{Deny: []string{nodecmd.TurnsList}})
	same(t, "the commands under a stricter policy", f.g.Nodes()[0].Commands, []string{nodecmd.ThreadsList})
}

func TestRejectedRequestsGrantNothing(t *testing.T) {
	f := newFixture(t)
	admin, opts := f.operator(codexsup.ScopePairing), f.nodeOptions("box", readCommands...)
	ask := func() string { return `{"requestId":"` + f.refusal(errOf(f.dialRaw(opts))).Details.RequestID + `"}` }
	admin.do("device.pair.reject", ask())
	same(t, "the decision", next[wire.PairResolved](admin, "device.pair.resolved").Decision, "rejected")
	same(t, "the nodes", len(must(f.g.ListNodes(f.ctx))(t)), 0)

	admin.do("device.pair.approve", ask())
	node := must(f.dialRaw(opts))(t)
	admin.do("node.pair.reject", `{"requestId":"`+f.status(node.id).PendingRequestID+`"}`)
	same(t, "what the node hears", next[wire.PairResolved](node, "node.pair.resolved").Decision, "rejected")
	same(t, "the state", f.status(node.id).ApprovalState, Unapproved)
	same(t, "its event", node.do("node.event", `{"event":"e"}`), `{"ok":true,"ignored":true}`)
}

func TestDeviceTokenWorksOnlyForItsDeviceAndRole(t *testing.T) {
	f := newFixture(t)
	opts := f.nodeOptions("box", readCommands...)
	deviceToken := f.pair(opts).Hello.Auth.DeviceToken
	f.ok(f.g.Close())

	restarted := newFixture(t, func(s *setup) { s.StateDir = f.g.opts.StateDir })
	same(t, "the fleet after a restart", restarted.g.Nodes(), []codexsup.Node{{ID: opts.Identity.ID(), Label: "box", Commands: readCommands}})
	opts.Token, opts.DeviceToken = "", deviceToken
	same(t, "the device token", must(restarted.dialRaw(opts))(t).Hello.Auth.DeviceToken, deviceToken)
	for code, change := range map[string]func(*wire.DialOptions){
		wire.DeviceTokenMismatch:    func(o *wire.DialOptions) { o.Identity = wire.NewIdentity() },
		wire.DeviceIdentityRequired: func(o *wire.DialOptions) { o.Identity = nil },
		wire.TokenMissing:           func(o *wire.DialOptions) { o.DeviceToken = "" },
		wire.TokenMismatch:          func(o *wire.DialOptions) { o.Role, o.Token = wire.RoleOperator, deviceToken },
	} {
		changed := opts
		change(&changed)
		same(t, "the refusal", f.refusal(errOf(restarted.dialRaw(changed))).Details.Code, code)
	}
}

func TestRevocationByAnotherProcessCutsTheNode(t *testing.T) {
	f := newFixture(t)
	node := f.node("box")
	other := must(Open(Options{StateDir: f.g.opts.StateDir}))(t)
	defer other.Close()
	token := must(other.IssueToken(codexsup.ScopeRead))(t)
	f.client(token)
	f.ok(other.RevokeNode(f.ctx, "box"))
	same(t, "the nodes", len(must(f.g.ListNodes(f.ctx))(t)), 0)
	receive(f, node.Done())
}

func TestNodeCannotPassForAnother(t *testing.T) {
	f := newFixture(t)
	honest := f.nodeOptions("box")
	f.refusal(errOf(f.dialRaw(honest)))
	id, gone := honest.Identity.ID(), wire.NewIdentity().ID()
	for _, name := range []string{"box", id, id[:8], gone, "\x1b[2Jevil\u202e\n" + strings.Repeat("x", 1000)} {
		f.refusal(errOf(f.dialRaw(f.nodeOptions(name))))
	}
	same(t, "the node with that id", f.status(id).DisplayName, "box")
	f.refused(errOf(f.g.ApproveNode(f.ctx, "box")), codexsup.ErrInvalidArgument)
	f.refused(errOf(f.g.ApproveNode(f.ctx, id[:8])), codexsup.ErrInvalidArgument)
	f.refused(errOf(f.g.ApproveNode(f.ctx, gone)), codexsup.ErrNotFound)
	f.refused(errOf(f.g.ApproveNode(f.ctx, "")), codexsup.ErrNotFound)
	tamed := "[2Jevil" + strings.Repeat("x", 118) + "…"
	if !slices.ContainsFunc(must(f.g.ListNodes(f.ctx))(t), func(n NodeStatus) bool { return n.DisplayName == tamed }) {
		t.Error("a name with control characters was not cut down to text")
	}
}

func TestWaitingDevicesAreBoundedByToken(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	flood := f.nodeOptions("flood")
	for range maxKnocks {
		flood.Identity = wire.NewIdentity()
		same(t, "the refusal", f.refusal(errOf(f.dialRaw(flood))).Code, wire.NotPaired)
	}
	flood.Identity = wire.NewIdentity()
	same(t, "one more", f.refusal(errOf(f.dialRaw(flood))).Code, wire.Unavailable)
	f.node("another token")
	f.ok(f.g.RevokeToken(flood.Token))
	same(t, "the nodes without that token", len(must(f.g.ListNodes(f.ctx))(t)), 1)

	greedy := f.nodeOptions("greedy")
	for i := range maxDeclared + 1 {
		greedy.Commands = append(greedy.Commands, fmt.Sprint("c", i))
	}
	same(t, "the refusal", f.refusal(errOf(f.dialRaw(greedy))).Details.Codexsup.Code, "too_large")
}

func TestRequestOfADeviceThatLeftExpires(t *testing.T) {
	f := newFixture(t, func(s *setup) { s.timing.knock = time.Millisecond })
	same(t, "the refusal", f.refusal(errOf(f.dialRaw(f.nodeOptions("box")))).Code, wire.NotPaired)
	f.eventually("the request is gone", func() bool { return len(must(f.g.ListNodes(f.ctx))(t)) == 0 })
}
