package gateway

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestPairingInOpenClawsTwoSteps(t *testing.T) {
	f := newFixture(t)
	admin, bystander := f.operator(codexsup.ScopeAdmin), f.operator(codexsup.ScopeWrite)
	opts := f.nodeOptions("box", nodecmd.ThreadsList, nodecmd.Resume, "system.run")
	opts.Token = f.g.Token()
	id := opts.Identity.ID()

	refusal := f.refusal(expect.ErrOf(f.dialRaw(opts)))
	request := next[pairRequest](admin, "device.pair.requested")
	expect.Same(t, "the refusal, on loopback and with the owner's token", refusal.Details, wire.Details{
		Code: "PAIRING_REQUIRED", Reason: "not-paired", RequestID: request.RequestID, PauseReconnect: new(false), RecommendedNextStep: "wait_then_retry",
	})
	expect.Same(t, "the request after a retry", f.refusal(expect.ErrOf(f.dialRaw(opts))).Details.RequestID, request.RequestID)
	expect.Same(t, "the pending devices", decode[pairListResult](t, admin.do("device.pair.list", "{}")).Pending, []pairRequest{request})
	expect.Same(t, "the nodes that read scope sees", len(decode[nodesResult](t, bystander.do("node.list", "{}")).Nodes), 0)
	first := `{"requestId":"` + request.RequestID + `"}`
	f.refusal(expect.ErrOf(admin.try("node.pair.approve", first)))
	admin.do("device.pair.approve", first)
	expect.Same(t, "the first decision", next[wire.PairResolved](admin, "device.pair.resolved").Decision, "approved")

	node := expect.Must(f.dialRaw(opts))(t)
	expect.Same(t, "the fleet after one step", f.g.Nodes(), []codexsup.Node{{ID: id, Label: "box", Connected: true}})
	pending := decode[pairListResult](t, admin.do("node.pair.list", "{}")).Pending[0]
	expect.Same(t, "the commands that can be approved", pending.Commands, []string{nodecmd.ThreadsList})
	admin.do("node.pair.approve", `{"requestId":"`+pending.RequestID+`"}`)
	expect.Same(t, "what the node hears", next[wire.PairResolved](node, "node.pair.resolved").Decision, "approved")
	status := decode[NodeStatus](t, bystander.do("node.describe", `{"nodeId":"`+id+`"}`))
	expect.Same(t, "the state", status.ApprovalState, Approved)
	expect.Same(t, "the commands", status.Commands, []string{nodecmd.ThreadsList})
	expect.Same(t, "the blocked commands", status.BlockedCommands, []string{nodecmd.Resume, "system.run"})
	expect.Same(t, "the events of one who cannot pair", len(bystander.events), 0)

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
		opts.Token = expect.Must(pairing.NodeToken(f.ctx))(t)
		f.refusal(expect.ErrOf(f.dialRaw(opts)))
		waiting := expect.Must(pairing.ListNodes(f.ctx))(t)[0]
		expect.Same(t, "the state", waiting.ApprovalState, PendingApproval)
		expect.Same(t, "the pending commands", waiting.PendingCommands, readCommands)

		approval := expect.Must(pairing.ApproveNode(f.ctx, strings.ToUpper(waiting.NodeID[:8])))(t)
		expect.Same(t, "the grant", []any{approval.Device, approval.Commands, approval.Node.ApprovalState}, []any{true, readCommands, Approved})
		again := expect.Must(pairing.ApproveNode(f.ctx, "box"))(t)
		expect.Same(t, "a second grant", []any{again.Device, len(again.Commands)}, []any{false, 0})

		node := expect.Must(f.dialRaw(opts))(t)
		expect.OK(t, pairing.RevokeNode(f.ctx, "node:"+waiting.NodeID))
		receive(f, node.Done())
		expect.Same(t, "the fleet", len(f.g.Nodes()), 0)
		expect.Refused(t, pairing.RevokeNode(f.ctx, waiting.NodeID), codexsup.ErrNotFound)
		expect.Same(t, "the revoked node's refusal", f.refusal(expect.ErrOf(f.dialRaw(opts))).Details.Code, wire.PairingRequired)
		opts.Token, opts.DeviceToken = "", node.Hello.Auth.DeviceToken
		expect.Same(t, "its device token's refusal", f.refusal(expect.ErrOf(f.dialRaw(opts))).Details.Code, wire.DeviceTokenMismatch)
	}
}

func TestMoreCommandsNeedAnotherApproval(t *testing.T) {
	f := newFixture(t)
	opts := f.nodeOptions("box", nodecmd.ThreadsList)
	first := f.pair(opts)
	opts.Commands = append(opts.Commands, nodecmd.TurnsList, nodecmd.Resume)
	expect.Must(f.dialRaw(opts))(t)
	receive(f, first.Done())
	shown := f.status(first.id)
	expect.Same(t, "the state", shown.ApprovalState, PendingReapproval)
	expect.Same(t, "the commands that still work", f.g.Nodes()[0].Commands, []string{nodecmd.ThreadsList})

	f.g.SetNodePolicy(nodecmd.Policy{Allow: []string{nodecmd.Resume}})
	expect.Refused(t, expect.ErrOf(f.g.ApproveNode(f.ctx, shown.PendingRequestID)), codexsup.ErrNotFound)
	expect.Same(t, "the grant", expect.Must(f.g.ApproveNode(f.ctx, f.status(first.id).PendingRequestID))(t).Commands, []string{nodecmd.TurnsList, nodecmd.Resume})

	f.g.SetNodePolicy(nodecmd.Policy{Deny: []string{nodecmd.TurnsList}})
	expect.Same(t, "the commands under a stricter policy", f.g.Nodes()[0].Commands, []string{nodecmd.ThreadsList})
}

func TestRejectedRequestsGrantNothing(t *testing.T) {
	f := newFixture(t)
	admin, opts := f.operator(codexsup.ScopePairing), f.nodeOptions("box", readCommands...)
	ask := func() string {
		return `{"requestId":"` + f.refusal(expect.ErrOf(f.dialRaw(opts))).Details.RequestID + `"}`
	}
	admin.do("device.pair.reject", ask())
	expect.Same(t, "the decision", next[wire.PairResolved](admin, "device.pair.resolved").Decision, "rejected")
	expect.Same(t, "its next try", f.refusal(expect.ErrOf(f.dialRaw(opts))).Details.Code, wire.PairingRejected)
	expect.Same(t, "the state", f.status("box").ApprovalState, Rejected)
	expect.OK(t, f.g.RevokeNode(f.ctx, "box"))

	admin.do("device.pair.approve", ask())
	node := expect.Must(f.dialRaw(opts))(t)
	admin.do("node.pair.reject", `{"requestId":"`+f.status(node.id).PendingRequestID+`"}`)
	expect.Same(t, "what the node hears", next[wire.PairResolved](node, "node.pair.resolved").Decision, "rejected")
	expect.Same(t, "the state", f.status(node.id).ApprovalState, Unapproved)
	expect.Same(t, "its event", node.do("node.event", `{"event":"e"}`), `{"ok":true,"ignored":true}`)

	expect.Must(f.dialRaw(opts))(t)
	declined := f.status(node.id)
	expect.Same(t, "what it asks for when it comes back", []any{declined.PendingRequestID, declined.DeclinedCommands}, []any{"", readCommands})
	expect.Same(t, "an approval by name", len(expect.Must(f.g.ApproveNode(f.ctx, "box"))(t).Commands), 0)
	expect.Same(t, "an approval of what was declined", expect.Must(f.g.ApproveNode(f.ctx, declined.DeclinedRequestID))(t).Node.Commands, readCommands)
}

func TestDeviceTokenWorksOnlyForItsDeviceAndRole(t *testing.T) {
	f := newFixture(t)
	opts := f.nodeOptions("box", readCommands...)
	deviceToken := f.pair(opts).Hello.Auth.DeviceToken
	expect.OK(t, f.g.Close())

	restarted := newFixture(t, func(s *setup) { s.StateDir = f.g.opts.StateDir })
	expect.Same(t, "the fleet after a restart", restarted.g.Nodes(), []codexsup.Node{{ID: opts.Identity.ID(), Label: "box", Commands: readCommands}})
	opts.Token, opts.DeviceToken = "", deviceToken
	expect.Same(t, "the device token", expect.Must(restarted.dialRaw(opts))(t).Hello.Auth.DeviceToken, deviceToken)
	for code, change := range map[string]func(*wire.DialOptions){
		wire.DeviceTokenMismatch:    func(o *wire.DialOptions) { o.Identity = wire.NewIdentity() },
		wire.DeviceIdentityRequired: func(o *wire.DialOptions) { o.Identity = nil },
		wire.TokenMissing:           func(o *wire.DialOptions) { o.DeviceToken = "" },
		wire.TokenMismatch:          func(o *wire.DialOptions) { o.Role, o.Token = wire.RoleOperator, deviceToken },
	} {
		changed := opts
		change(&changed)
		expect.Same(t, "the refusal", f.refusal(expect.ErrOf(restarted.dialRaw(changed))).Details.Code, code)
	}
}

func TestRevocationByAnotherProcessCutsTheNode(t *testing.T) {
	f := newFixture(t)
	node := f.node("box")
	other := expect.Must(Open(Options{StateDir: f.g.opts.StateDir}))(t)
	defer other.Close()
	token := expect.Must(other.IssueToken(codexsup.ScopeRead))(t)
	f.client(token)
	expect.OK(t, other.RevokeNode(f.ctx, "box"))
	expect.Same(t, "the nodes", len(expect.Must(f.g.ListNodes(f.ctx))(t)), 0)
	receive(f, node.Done())
}

func TestNodeCannotPassForAnother(t *testing.T) {
	f := newFixture(t)
	honest := f.nodeOptions("box")
	f.refusal(expect.ErrOf(f.dialRaw(honest)))
	id, gone := honest.Identity.ID(), wire.NewIdentity().ID()
	for _, name := range []string{"box", id, id[:8], gone, "\x1b[2Jevil\u202e\n" + strings.Repeat("x", 1000)} {
		f.refusal(expect.ErrOf(f.dialRaw(f.nodeOptions(name))))
	}
	expect.Same(t, "the node with that id", f.status(id).DisplayName, "box")
	expect.Refused(t, expect.ErrOf(f.g.ApproveNode(f.ctx, "box")), codexsup.ErrInvalidArgument)
	expect.Refused(t, expect.ErrOf(f.g.ApproveNode(f.ctx, id[:8])), codexsup.ErrInvalidArgument)
	expect.Refused(t, expect.ErrOf(f.g.ApproveNode(f.ctx, gone)), codexsup.ErrNotFound)
	expect.Refused(t, expect.ErrOf(f.g.ApproveNode(f.ctx, "")), codexsup.ErrNotFound)
	tamed := "[2Jevil" + strings.Repeat("x", 118) + "…"
	if !slices.ContainsFunc(expect.Must(f.g.ListNodes(f.ctx))(t), func(n NodeStatus) bool { return n.DisplayName == tamed }) {
		t.Error("a name with control characters was not cut down to text")
	}
}

func TestWaitingDevicesAreBoundedByToken(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	flood := f.nodeOptions("flood")
	for range maxKnocks {
		flood.Identity = wire.NewIdentity()
		expect.Same(t, "the refusal", f.refusal(expect.ErrOf(f.dialRaw(flood))).Code, wire.NotPaired)
	}
	flood.Identity = wire.NewIdentity()
	expect.Same(t, "one more", f.refusal(expect.ErrOf(f.dialRaw(flood))).Code, wire.Unavailable)
	f.node("another token")
	expect.OK(t, f.g.RevokeToken(flood.Token))
	expect.Same(t, "the nodes without that token", len(expect.Must(f.g.ListNodes(f.ctx))(t)), 1)

	greedy := f.nodeOptions("greedy")
	for i := range maxDeclared + 1 {
		greedy.Commands = append(greedy.Commands, fmt.Sprint("c", i))
	}
	expect.Same(t, "the refusal", f.refusal(expect.ErrOf(f.dialRaw(greedy))).Details.Codexsup.Code, "too_large")
}

func TestRequestOfADeviceThatLeftExpires(t *testing.T) {
	f := newFixture(t, func(s *setup) { s.timing.knock = time.Millisecond })
	expect.Same(t, "the refusal", f.refusal(expect.ErrOf(f.dialRaw(f.nodeOptions("box")))).Code, wire.NotPaired)
	expect.Eventually(t, "the request is gone", func() bool { return len(expect.Must(f.g.ListNodes(f.ctx))(t)) == 0 })
}

func TestARejectedDeviceStaysRejectedUntilItIsApproved(t *testing.T) {
	f := newFixture(t)
	opts := f.nodeOptions("box", readCommands...)
	expect.Same(t, "its first try", f.refusedCode(opts), wire.PairingRequired)
	expect.OK(t, f.g.RevokeNode(f.ctx, "box"))

	restarted := newFixture(t, func(s *setup) { s.StateDir = f.g.opts.StateDir })
	expect.Same(t, "its try after a restart", restarted.refusedCode(opts), wire.PairingRejected)
	expect.Same(t, "the grant", expect.Must(restarted.g.ApproveNode(f.ctx, "box"))(t).Commands, readCommands)
	expect.Must(restarted.dialRaw(opts))(t)
}
