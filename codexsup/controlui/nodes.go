package controlui

import (
	"cmp"
	"net/url"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
)

// nodesView draws the nodes that the sidebar reads for its count.
type nodesView struct{ tab *tab }

func (nodesView) look(url.Values)      {}
func (nodesView) hear(codexsup.Change) {}

func (v nodesView) draw(f *frame) {
	s := &v.tab.sidebar
	cards := make([]nodeCard, len(s.nodes))
	for i, node := range s.nodes {
		cards[i] = nodeCard{node}
	}
	f.title = "Nodes"
	f.set("nodes", struct {
		Nodes   []nodeCard
		Read    bool
		Failure string
	}{cards, s.read, s.nodesFailure}, s.read)
}

type nodeCard struct{ gateway.NodeStatus }

func (n nodeCard) Name() string { return cmp.Or(n.DisplayName, "Unnamed node") }

func (n nodeCard) Standing() badge {
	switch {
	case n.ApprovalState == gateway.PendingReapproval:
		return badge{"Asks for more", "warn"}
	case n.PendingRequestID != "":
		return badge{"Waiting for approval", "warn"}
	case n.Connected:
		return badge{"Connected", "good"}
	}
	return badge{Text: "Offline"}
}

// approve names the request, not the node, so it grants exactly what was shown.
func (h *Handler) approve(c call) (outcome, error) {
	approval, err := h.opts.Pairing.ApproveNode(c.ctx, c.field("request"))
	return outcome{Toast: "Approved " + nodeCard{approval.Node}.Name() + "."}, err
}

func (h *Handler) revoke(c call) (outcome, error) {
	if !c.confirmed() {
		return outcome{Dialog: render("revoke", c.PostForm)}, nil
	}
	return outcome{Toast: "Revoked " + c.field("name") + "."}, h.opts.Pairing.RevokeNode(c.ctx, c.field("node"))
}

func (h *Handler) invite(c call) (outcome, error) {
	token, err := h.opts.Pairing.NodeToken(c.ctx)
	return outcome{Dialog: render("invite", token)}, err
}
