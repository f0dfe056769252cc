package codexsup_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestAViewOnlyNarrows(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Settings.AppServer.AuthToken, f.opts.Settings.Supervision = "the owner's", codexsup.On
	admin := codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeAdmin}}
	nobody := f.sup().As(codexsup.Caller{})
	same(t, "its settings", nobody.Settings(), codexsup.Settings{Supervision: codexsup.On})
	f.refused(nobody.Close(), codexsup.ErrForbidden)
	f.refused(f.sup().As(admin).Close(), codexsup.ErrForbidden)
	f.refused(expect.ErrOf(nobody.As(admin).Chats(f.ctx)), codexsup.ErrForbidden)

	authority, revoke := context.WithCancel(f.ctx)
	inner := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}, Authority: authority}).As(codexsup.Caller{Scopes: admin.Scopes, Authority: f.ctx})
	same(t, "an inner view is a writer and no more", inner.Caller().Can(codexsup.ScopeWrite) && !inner.Caller().Can(codexsup.ScopeAdmin), true)
	revoke()
	f.refused(expect.ErrOf(inner.Chats(f.ctx)), codexsup.ErrForbidden)
}

func TestAnUnknownCodeIsNoRefusal(t *testing.T) {
	t.Parallel()
	same(t, "a later version's code counts as a refusal", (&codexsup.Error{Code: "half_done"}).Refused(), false)
}

func TestATurnDoesNotStartUnderAPolicyThatHasSinceBeenTightened(t *testing.T) {
	t.Parallel()
	for name, tighten := range map[string]func(*codexsup.Settings){
		"sandbox":   func(s *codexsup.Settings) { s.AppServer.Sandbox = "read-only" },
		"approvals": func(s *codexsup.Settings) { s.AppServer.ApprovalPolicy = "untrusted" },
		"agent":     func(s *codexsup.Settings) { s.Sandboxed = []string{"main"} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t).proxied()
			f.opts.Settings.AppServer.Sandbox, f.opts.Settings.AppServer.ApprovalPolicy = "danger-full-access", "never"
			key := f.chat("one")
			f.proxy.Add(codextest.Rule{Method: "config/read", BeforeReply: func(codextest.Call) { f.configure(tighten) }})
			f.say(key, "two")
			starts := f.proxy.Calls("turn/start")
			params := string(starts[len(starts)-1].Params)
			same(t, "the number of turns", len(starts), 2)
			same(t, "the turn has the old policy", strings.Contains(params, "dangerFullAccess") && strings.Contains(params, `"never"`), false)
		})
	}
}

func TestAnotherClientsTurnIsNotTakenForOurs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	peer := f.share()
	var slipIn func()
	f.opts.Agents = map[string]codexsup.Harness{"main": {Prompt: func(_ context.Context, _ codexsup.Chat, given string) (string, error) {
		if slipIn != nil {
			slipIn()
		}
		return given, nil
	}}}
	key := f.chat("one")
	// Its events reach our subscription before ours do.
	thread := f.describe(key).ThreadID
	slipIn = func() { _, _ = codextest.RunTurn(f.ctx, peer, thread, "theirs") }
	events := f.watch(key, codexsup.Input{Text: "ours"}, nil)
	same(t, "the reply", events[len(events)-1].Text, codextest.Echo("ours"))
	same(t, "the text that was streamed", strings.Contains(fmt.Sprint(textsOf(events, codexsup.EventDelta)), "theirs"), false)
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "one", "theirs", "ours")
}
