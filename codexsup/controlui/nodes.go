package controlui

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
)

// nodesView draws the nodes that the sidebar watches for its count, and the
// invites that are still good.
type nodesView struct {
	tab     *tab
	wake    func()
	invites []gateway.Token
}

func (v *nodesView) look(url.Values) {
	if v.wake == nil {
		v.wake = v.tab.reader(v.tab.ctx, v.read)
	}
	v.wake()
}

func (v *nodesView) nudge() { v.look(nil) }

// hear reads the invites again when a host comes, which may have used one up.
func (v *nodesView) hear(change codexsup.Change) {
	if change.Type == codexsup.ChangeResync {
		v.wake()
	}
}

func (v *nodesView) read() {
	tokens, _ := v.tab.Pairing.ListTokens(v.tab.ctx) // the nodes' watch shows the same failure
	v.tab.update(func() {
		v.invites = slices.DeleteFunc(tokens, func(token gateway.Token) bool { return token.Kind == "operator" })
	})
}

func (v *nodesView) draw(f *frame) {
	s := &v.tab.sidebar
	cards := make([]nodeCard, len(s.nodes))
	for i, node := range s.nodes {
		cards[i] = nodeCard{node}
	}
	f.title = "Nodes"
	f.set("nodes", struct {
		Nodes   []nodeCard
		Invites []gateway.Token
		Read    bool
		Failure string
	}{cards, v.invites, s.nodesRead, s.nodesFailure}, s.nodesRead)
}

type nodeCard struct{ gateway.NodeStatus }

func (n nodeCard) Name() string { return cmp.Or(n.DisplayName, "Unnamed node") }

// Fingerprint is enough of the id to tell it from any that someone could make up.
func (n nodeCard) Fingerprint() string { return n.NodeID[:min(len(n.NodeID), 24)] }

var linkBadges = map[string]badge{
	"connected": {"Connected", "good"}, "silent": {"Not answering", "bad"}, "offline": {"Offline", "held"},
	"waiting": {"Waiting for approval", "warn"}, "rejected": {"Rejected", "bad"},
}

func (n nodeCard) Standing() badge { return linkBadges[n.Link()] }

// pairing keeps an action from a visitor who has no nodes page.
func pairing(act action) action {
	return func(c call) (outcome, error) {
		if c.Pairing == nil {
			return outcome{}, errNoAction
		}
		return act(c)
	}
}

// approve names the request, not the node, so it grants exactly what was shown.
func (c call) approve() (outcome, error) {
	approval, err := c.Pairing.ApproveNode(c.ctx, c.field("request"))
	return toast("Approved " + nodeCard{approval.Node}.Name() + "."), err
}

func (c call) allow() (outcome, error) {
	approval, err := c.Pairing.AllowNode(c.ctx, c.field("node"), kindsOf(c.Form["allow"])...)
	if blocked := approval.Node.BlockedCommands; len(blocked) > 0 {
		return toast("Approved, but this Gateway's own settings still do not let you " + rights(blocked) + "."), err
	}
	return toast("Allowed."), err
}

func (c call) reject() (outcome, error) {
	return toast("Rejected what " + c.field("name") + " asked for."), c.Pairing.RejectNode(c.ctx, c.field("request"))
}

func (c call) revoke() (outcome, error) {
	return toast("Removed " + c.field("name") + "."), c.Pairing.RevokeNode(c.ctx, c.field("node"))
}

func (c call) invite() (outcome, error) {
	invitation, err := c.Pairing.Invite(c.ctx, gateway.InviteOptions{Allow: kindsOf(c.Form["allow"]), URL: c.trimmed("url")})
	return outcome{Dialog: render("invitation", invitation)}, err
}

func (c call) cancelInvite() (outcome, error) {
	return toast("Cancelled. It pairs no node now."), c.Pairing.CancelToken(c.ctx, c.field("invite"))
}
