package gateway

import (
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

var _ = []bool{
	mayCall("codexsup.nodes.invite", "", granters), mayCall("codexsup.nodes.invite", `"allowTurns":true`, admins),
	mayCall("codexsup.nodes.invite", `"allow":["imports"]`, admins), mayCall("codexsup.nodes.allow", `"nodeId":"far","allow":["imports"]`, admins),
	mayCall("codexsup.nodes.reject", `"nodeId":"far"`, pairers), mayCall("codexsup.nodes.watch", "", granters),
	mayCall("codexsup.tokens.list", "", pairers), mayCall("codexsup.tokens.cancel", `"id":"none"`, pairers),
	mayCall("codexsup.tokens.issue", `"scope":"operator.read"`, admins),
}

func (f *fixture) invited(opts InviteOptions, commands ...string) (Invitation, wire.DialOptions) {
	f.t.Helper()
	opts.URL = f.url
	invitation := expect.Must(f.client(f.g.Token()).Invite(f.ctx, opts))(f.t)
	token := expect.Must(wire.ParseInvite(invitation.Code))(f.t).Token
	return invitation, wire.DialOptions{Role: wire.RoleNode, DisplayName: "box", Commands: commands, Identity: wire.NewIdentity(), Token: token}
}

func (f *fixture) refusedCode(opts wire.DialOptions) string {
	f.t.Helper()
	return f.refusal(expect.ErrOf(f.dialRaw(opts))).Details.Code
}

func TestAnInviteApprovesOneNodeForExactlyWhatItSays(t *testing.T) {
	f := newFixture(t, func(s *setup) {
		s.AllowCommands = func(commands []string) (nodecmd.Policy, error) {
			return nodecmd.Policy{Allow: append(commands, "system.run"), Deny: []string{nodecmd.StreamTurn}}, nil
		}
	})
	wanted := []string{nodecmd.ThreadsList, nodecmd.Resume, nodecmd.StreamTurn, "system.run"}
	invitation, runner := f.invited(InviteOptions{AllowTurns: true}, wanted...)
	expect.Same(t, "what the deny list still blocks", invitation.BlockedCommands, []string{nodecmd.StreamTurn})
	status := f.status(expect.Must(f.dialRaw(runner))(t).id)
	expect.Same(t, "the commands", [][]string{status.Commands, status.PendingCommands}, [][]string{wanted[:2], {"system.run"}})

	_, reader := f.invited(InviteOptions{}, wanted...)
	expect.Same(t, "a reader's commands", f.status(expect.Must(f.dialRaw(reader))(t).id).Commands, wanted[:1])
	expect.Must(f.dialRaw(reader))(t) // as if the first reply had been lost
	other, operator := reader, reader
	other.Identity, operator.Role = wire.NewIdentity(), wire.RoleOperator
	expect.Same(t, "another device's try", f.refusedCode(other), wire.TokenMismatch)
	expect.Same(t, "an operator's try", f.refusedCode(operator), wire.TokenMismatch)
	expect.OK(t, f.g.RevokeNode(f.ctx, reader.Identity.ID()))
	expect.Same(t, "the revoked device's try", f.refusedCode(reader), wire.TokenMismatch)
}

func TestASecondInviteGivesAPairedNodeMoreRights(t *testing.T) {
	f := newFixture(t, func(s *setup) {
		s.AllowCommands = func(commands []string) (nodecmd.Policy, error) { return nodecmd.Policy{Allow: commands}, nil }
	})
	wanted := []string{nodecmd.ThreadsList, nodecmd.Resume}
	_, first := f.invited(InviteOptions{}, wanted...)
	paired := expect.Must(f.dialRaw(first))(t)
	_, second := f.invited(InviteOptions{AllowTurns: true}, wanted...)
	second.Identity, second.DeviceToken = first.Identity, paired.Hello.Auth.DeviceToken
	expect.Same(t, "the commands", f.status(expect.Must(f.dialRaw(second))(t).id).Commands, wanted)
}

func TestAllowingImportsGivesThemToOneNodeAlone(t *testing.T) {
	var allowed []string
	f := newFixture(t, func(s *setup) {
		s.AllowCommands = func(commands []string) (nodecmd.Policy, error) {
			allowed = append(allowed, commands...)
			return nodecmd.Policy{Allow: allowed}, nil
		}
	})
	wanted := []string{nodecmd.ThreadsList, nodecmd.Import.Name, nodecmd.Rename.Name}
	join := func(opts InviteOptions) string {
		_, dial := f.invited(opts, wanted...)
		return expect.Must(f.dialRaw(dial))(t).id
	}
	chosen, other := join(InviteOptions{}), join(InviteOptions{})
	expect.Refused(t, expect.ErrOf(f.g.AllowNode(f.ctx, chosen, "import")), codexsup.ErrInvalidArgument)
	expect.Refused(t, expect.ErrOf(f.g.AllowNode(f.ctx, "absent", nodecmd.Imports)), codexsup.ErrNotFound)
	expect.Same(t, "what the refusals allowed", allowed, nil)

	expect.Must(f.client(f.g.opts.Token).AllowNode(f.ctx, chosen, nodecmd.Imports))(t)
	editor := join(InviteOptions{Allow: []nodecmd.Access{nodecmd.Edits}})
	expect.Same(t, "the commands", [][]string{f.status(chosen).Commands, f.status(other).Commands, f.status(editor).Commands},
		[][]string{wanted[:2], wanted[:1], {wanted[0], wanted[2]}})
}

func TestAnExpiredCancelledOrAlteredInviteIsRefused(t *testing.T) {
	_, late := newFixture(t).invited(InviteOptions{})
	brief := newFixture(t, func(s *setup) { s.timing.invite = 0 })
	expect.Same(t, "another Gateway's invite", brief.refusedCode(late), wire.TokenMismatch)
	_, late = brief.invited(InviteOptions{})
	expect.Same(t, "an expired invite", brief.refusedCode(late), wire.TokenMismatch)

	f := newFixture(t)
	invitation, opts := f.invited(InviteOptions{})
	expect.OK(t, f.g.CancelToken(f.ctx, invitation.ID))
	expect.Same(t, "a cancelled invite", f.refusedCode(opts), wire.TokenMismatch)

	code := invitation.Code
	expect.Must(wire.ParseInvite(code[:20] + "\r\n " + code[20:] + "\n"))(t)
	for i := range code {
		for _, altered := range []string{code[:i], code[:i] + string(code[i]^1) + code[i+1:]} {
			if _, err := wire.ParseInvite(altered); err == nil {
				t.Fatalf("%q passes for %q", altered, code)
			}
		}
	}
	expect.Refused(t, expect.ErrOf(f.g.Invite(f.ctx, InviteOptions{URL: "ws://gateway.example"})), codexsup.ErrInvalidArgument)
}

func TestTokensAreListedAndCancelled(t *testing.T) {
	f := newFixture(t)
	opts, token := f.nodeOptions("box"), expect.Must(f.g.OperatorToken(f.ctx, codexsup.ScopePairing))(t)
	f.invited(InviteOptions{})
	kinds := func(p Pairing) (kinds []TokenKind) {
		for _, token := range expect.Must(p.ListTokens(f.ctx))(t) {
			kinds = append(kinds, token.Kind)
		}
		slices.Sort(kinds)
		return kinds
	}
	pairer := f.client(token)
	expect.Same(t, "an admin's list", kinds(f.client(f.g.Token())), []TokenKind{InviteKind, NodeKind, OperatorKind})
	expect.Same(t, "a pairer's list", kinds(pairer), []TokenKind{InviteKind, NodeKind})
	expect.Refused(t, pairer.CancelToken(f.ctx, tokenID(hashToken(token))), codexsup.ErrNotFound)

	expect.Same(t, "the node's try", f.refusedCode(opts), wire.PairingRequired)
	expect.OK(t, pairer.CancelToken(f.ctx, tokenID(hashToken(opts.Token))))
	expect.Same(t, "its try afterwards", f.refusedCode(opts), wire.TokenMismatch)
	expect.Same(t, "the nodes", len(expect.Must(f.g.ListNodes(f.ctx))(t)), 0)
}
