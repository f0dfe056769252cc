package controlui

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

// Link gives an address that signs one browser in, once, within a day. base is
// where the Handler is mounted, such as "http://127.0.0.1:18789/ui/".
func (h *Handler) Link(base string) (string, error) {
	if !h.takesLinks() {
		return "", codexsup.ErrIneligible.Errorf("this Control UI takes no links, since its host signs people in")
	}
	return h.passes.link(base)
}

func (h *Handler) takesLinks() bool { return h.opts.Service != nil }

// Link is [Handler.Link] for a Handler on this state folder, which may be in
// another process.
func Link(stateDir, base string) (string, error) {
	kept, err := passesIn(stateDir)
	if err != nil {
		return "", err
	}
	return kept.link(base)
}

func (p passes) link(base string) (string, error) {
	code, err := p.issue(codePass)
	if err != nil {
		return "", fmt.Errorf("cannot keep a sign-in code in the state folder: %w", err)
	}
	return strings.TrimSuffix(base, "/") + "/signin?code=" + code, nil
}

// setCookie names no path, so the browser keeps it to the prefix that it sees.
func (h *Handler) setCookie(w http.ResponseWriter, r *http.Request, session string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: h.sessions.cookieName(), Value: session, MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func (h *Handler) session(r *http.Request) string {
	if cookie, err := r.Cookie(h.sessions.cookieName()); err == nil {
		return cookie.Value
	}
	return ""
}

func (h *Handler) signIn(w http.ResponseWriter, r *http.Request) {
	switch code := r.URL.Query().Get("code"); {
	case r.Method == http.MethodHead:
		return // a look at the link must not use it up
	case r.Header.Get("Sec-Fetch-Site") == "cross-site":
		// A click on another site comes without the strict cookie, and so would
		// a redirect. A page of our own asks again, with it.
		w.Header().Set("Refresh", "0; url="+address("signin", "code", code))
		writePage(w, http.StatusOK, "notice", notice{Title: "Signing in…"})
		return
	case h.passes.spend(codePass, code):
		// A browser has one session, so that signing out leaves none behind.
		session, err := h.sessions.begin(r.Context())
		if err == nil {
			err = h.sessions.end(r.Context(), h.session(r))
		}
		if err != nil {
			h.opts.Logger.Warn("cannot keep a browser's session", "cause", err)
			h.turnAway(w, "Signing in failed", "The server cannot write its state.")
			return
		}
		h.setCookie(w, r, session, int(sessionPass.life.Seconds()))
	case !h.sessions.lasts(r.Context(), h.session(r)):
		h.turnAway(w, "This link no longer works", "A link signs one browser in, once, within a day. This one is used, expired or incomplete.")
		return
	}
	w.Header().Set("Location", "./")
	w.WriteHeader(http.StatusSeeOther)
}

func (c call) signOut() (outcome, error) {
	if c.sessions.end(c.ctx, c.session(c.Request)) != nil {
		return outcome{Error: "The server cannot write its state, so this browser is still signed in."}, nil
	}
	c.setCookie(c.reply, c.Request, "", -1)
	return outcome{Go: c.SignOutURL}, nil
}

// notice is a page that needs no session.
type notice struct {
	Title, Text, Command string
	Locked, Onward       bool
}

func (h *Handler) turnAway(w http.ResponseWriter, title, text string) {
	writePage(w, http.StatusUnauthorized, "notice", notice{Title: title, Text: text, Command: h.opts.LinkCommand, Locked: h.takesLinks()})
}
