package controlui

import (
	"net/http"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
)

// Visitor is the person behind a request, as [Options.Identify] knows them.
type Visitor struct {
	// Name is shown in the sidebar. A browser keeps each Name's drafts apart.
	Name string
	// Service does this person's work, with their rights: a view from
	// [codexsup.Supervisor.As].
	Service codexsup.Service
	// Pairing serves the nodes page, which they do not get when it is nil.
	Pairing gateway.Pairing
	// SignOutURL is where Sign out leads. Without it there is no such button.
	SignOutURL string
}

func (h *Handler) visitor(r *http.Request) (v Visitor, signedIn bool) {
	v, signedIn = h.opts.Identify(r)
	return v, signedIn && v.Service != nil
}

// byLink is the Identify of a host that has no sign-in of its own.
func (h *Handler) byLink(r *http.Request) (Visitor, bool) {
	return Visitor{Service: h.opts.Service, Pairing: h.opts.Pairing, SignOutURL: "./"}, h.sessions.lasts(h.life, h.session(r))
}
