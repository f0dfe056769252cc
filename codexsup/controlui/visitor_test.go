package controlui_test

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/controlui"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/memstore"
)

func TestHostsOwnSignInGivesEachBrowserItsCaller(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	thread := url.Values{"id": {s.home.Add(codextest.Thread{}).ID}}
	s.adjust = func(o *controlui.Options) {
		visitors := map[string]controlui.Visitor{
			"admin":  {Name: "The admin", Service: o.Service, Pairing: o.Pairing, SignOutURL: "/logout"},
			"reader": {Name: "A reader", Service: s.sup.As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeRead}})},
		}
		o.Service, o.SignInURL = nil, "/login"
		o.Identify = func(r *http.Request) (controlui.Visitor, bool) {
			v, known := visitors[r.Header.Get("X-User")]
			return v, known
		}
	}
	v := s.start().visitor()
	if _, err := s.ui.Link(s.url("")); !errors.Is(err, codexsup.ErrIneligible) {
		t.Errorf("Link gave %v", err)
	}
	link, err := controlui.Link(s.stateDir, s.url(""))
	s.ok(err)
	for _, page := range []string{s.url(""), s.url("live"), link} {
		if to := v.expect(http.StatusSeeOther, "", "GET", page, nil).header.Get("Location"); to != "/login" {
			t.Errorf("%s leads to %s", page, to)
		}
	}
	v.expect(http.StatusUnauthorized, "signed in", "POST", s.url("continue"), thread)

	if page := v.expect(http.StatusOK, "A reader", "GET", s.url(""), nil, "X-User", "reader").body; strings.Contains(page, "Sign out") {
		t.Error("a visitor with no SignOutURL is offered to sign out")
	}
	v.expect(http.StatusForbidden, "operator.write", "POST", s.url("continue"), thread, "X-User", "reader")
	v.expect(http.StatusNotFound, "", "GET", s.url("nodes"), nil, "X-User", "reader")
	v.expect(http.StatusNotFound, "", "POST", s.url("invite"), nil, "X-User", "reader")

	v.expect(http.StatusOK, "chat?key=", "POST", s.url("continue"), thread, "X-User", "admin")
	v.expect(http.StatusOK, "Pair a node", "GET", s.url("nodes"), nil, "X-User", "admin")
	v.expect(http.StatusOK, "/logout", "POST", s.url("signout"), nil, "X-User", "admin")
}

func TestLinkFromAnotherSiteIsSpentOnlyWhereTheCookieComesAlong(t *testing.T) {
	t.Parallel()
	s := newSite(t).start()
	v, link := s.visitor().signIn(), s.link()
	again := s.visitor().expect(http.StatusOK, "Signing in", "GET", link, nil, "Sec-Fetch-Site", "cross-site").header.Get("Refresh")
	v.expect(http.StatusSeeOther, "", "GET", s.url(strings.TrimPrefix(again, "0; url=./")), nil, "Sec-Fetch-Site", "same-origin")
	if sessions := s.sessions(); sessions != 1 {
		t.Errorf("one browser has %d sessions", sessions)
	}
}

func TestSessionInAStoreHoldsAtAnotherServer(t *testing.T) {
	t.Parallel()
	s, shared := newSite(t), memstore.New()
	s.adjust = func(o *controlui.Options) { o.Store = shared }
	v := s.start().visitor().signIn()
	s.stop()
	s.stateDir = t.TempDir()
	s.start()
	copied := v.client.Jar.Cookies(expect.Must(url.Parse(s.url("")))(t))[0].String()
	s.visitor().expect(http.StatusOK, "Home", "GET", s.url(""), nil, "Cookie", copied)
	v.expect(http.StatusOK, "", "POST", s.url("signout"), nil)
	s.visitor().expect(http.StatusUnauthorized, "", "GET", s.url(""), nil, "Cookie", copied)
}
