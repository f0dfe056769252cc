package controlui

import (
	"fmt"
	"net/http"
	"strings"
)

// Link gives an address that signs one browser in, once, within a day. base is
// where the Handler is mounted, such as "http://127.0.0.1:18789/ui/".
func (h *Handler) Link(base string) (string, error) { return h.passes.link(base) }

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

// cookieName differs by state folder, because the servers on one host's ports
// share their cookies.
func (h *Handler) cookieName() string { return "codexsup-" + digest(string(h.passes))[:8] }

// setCookie names no path, so the browser keeps it to the prefix that it sees.
func (h *Handler) setCookie(w http.ResponseWriter, r *http.Request, session string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: h.cookieName(), Value: session, MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func (h *Handler) signedIn(r *http.Request) bool {
	cookie, err := r.Cookie(h.cookieName())
	return err == nil && h.passes.valid(sessionPass, cookie.Value)
}

func (h *Handler) signIn(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodHead:
		return // a look at the link must not use it up
	case h.passes.spend(codePass, r.URL.Query().Get("code")):
		session, err := h.passes.issue(sessionPass)
		if err != nil {
			h.opts.Logger.Warn("cannot keep a browser's session", "cause", err)
			h.turnAway(w, "Signing in failed", "The server cannot write to its state folder.")
			return
		}
		h.setCookie(w, r, session, int(sessionPass.life.Seconds()))
	case !h.signedIn(r):
		h.turnAway(w, "This link no longer works", "A link signs one browser in, once, within a day. This one is used, expired or incomplete.")
		return
	}
	// After a click on another site, a redirect would come without the strict cookie.
	if r.Header.Get("Sec-Fetch-Site") == "cross-site" {
		w.Header().Set("Refresh", "0; url=./")
		writePage(w, http.StatusOK, "notice", notice{Title: "Signed in", Onward: true})
		return
	}
	w.Header().Set("Location", "./")
	w.WriteHeader(http.StatusSeeOther)
}

func (h *Handler) signOut(c call) (outcome, error) {
	if cookie, err := c.Cookie(h.cookieName()); err == nil && !h.passes.spend(sessionPass, cookie.Value) && h.signedIn(c.Request) {
		return outcome{Error: "The server cannot write to its state folder, so this browser is still signed in."}, nil
	}
	h.setCookie(c.reply, c.Request, "", -1)
	return outcome{Go: "./"}, nil
}

// notice is a page that needs no session.
type notice struct {
	Title, Text, Command string
	Locked, Onward       bool
}

func (h *Handler) turnAway(w http.ResponseWriter, title, text string) {
	writePage(w, http.StatusUnauthorized, "notice", notice{Title: title, Text: text, Command: h.opts.LinkCommand, Locked: true})
}
