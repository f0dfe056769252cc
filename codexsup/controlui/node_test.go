package controlui_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// openNodeChat opens a Chat on a thread of a new node, whose Codex has this configuration.
func (s *site) openNodeChat(config string) (window, *machine, codexsup.Chat) {
	s.t.Helper()
	home := codextest.NewHome(s.t)
	home.Configure(config)
	thread := home.Add(codextest.Thread{Name: "There"})
	m := s.start().joinNodeOn("laptop", home)
	ref := codexsup.Ref{HostID: m.approve(), ThreadID: thread.ID}
	var chat codexsup.Chat
	s.until("the node lists its thread", func() bool {
		chat, _ = s.sup.Continue(s.t.Context(), ref)
		return chat.Key != ""
	})
	w := s.open("chat?key=" + chat.Key)
	w.onChat()
	return w, m, chat
}

func TestSilentLinkIsUnknownUntilItReturns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w, m, _ := s.openNodeChat("")
	nodes := s.newWindow(w.ctx)
	nodes.visit("nodes")
	gate := filepath.Join(m.home.Work, "gate")
	m.home.Model.Enqueue(
		codextest.Command("touch begun; until [ -e gate ]; do sleep 0.1; done; echo ran to its end"),
		codextest.Command("touch second"), codextest.Say("all done"))
	w.send("go")
	w.click(".request [value=accept]", "")
	w.see(".tool", "Running")

	m.link.Silence()
	nodes.see(".node", "Not answering")
	w.see(".tool", "Outcome unknown")
	w.see("#send[aria-disabled]", "")
	w.count("main :is(.working, .badge.good)", "", 0)
	s.ok(os.WriteFile(gate, nil, 0o600))
	m.link.Cut()
	w.see(".tool pre", "ran to its end")
	w.count(".tool .badge", "", 0)

	w.see("[data-request]:not([data-settling])", "touch second")
	m.link.Silence()
	w.click(".request [value=accept]", "")
	w.see("#send[aria-disabled]", "")
	w.count(".settled", "Allowed", 1)
	w.count(".tool", "touch second", 0)
	m.link.Cut()
	w.see("#send:not([aria-disabled])", "")
	w.click(".request [value=accept]", "")
	for range 2 {
		w.count(".assistant", "all done", 1)
		w.see("#chat-head", "Ready")
		w.count("main :is(.unknown, .problem, .banner, .tool .badge)", "", 0)
		w.reload()
	}
}

func TestNodeChatSaysWhyItCannotRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w, m, chat := s.openNodeChat("")
	thread := s.newWindow(w.ctx)
	thread.visit("thread?host=" + chat.HostID + "&id=" + chat.SourceThreadID)
	thread.see(".user", "Hello")
	cannot := func(why string) {
		t.Helper()
		w.see("#hindrance", why)
		w.see("#chat-head", "Cannot run")
		w.see("#send[aria-disabled]", "")
	}

	m.leave()
	cannot("offline")
	m.options.AllowResume = false
	m.run()
	cannot("turns")
	m.leave()
	m.options.AllowResume = true
	m.run()
	w.count("#hindrance", "", 0)
	w.send("hello again")
	w.see(".assistant", codextest.Echo("hello again"))

	s.ok(s.gateway.RevokeNode(t.Context(), "laptop"))
	cannot("")
	w.see("#hindrance button", "Close the Chat")
	thread.see("#gone", "cannot be shown")
	thread.count(".block", "", 0)
}

func TestRejectedNodeStaysRejectedAndInvitesAreCancelled(t *testing.T) {
	t.Parallel()
	s := newSite(t).start()
	w := s.open("nodes")
	m := s.joinNode("stranger")
	w.see(".node", "run turns, and so commands")
	w.count(".node", "codex.", 0)
	w.count(".node", "does not know", 0)
	w.click(".node button", "Reject")
	w.see(".node .badge", "Rejected")
	m.leave()
	m.run()
	w.reload()
	w.see(".node .badge", "Rejected")
	w.count("#pages", "waiting", 0)

	w.click("button", "Pair a node")
	w.click("dialog button", "Make an invite")
	w.see("dialog .banner", "only on this machine")
	w.await(`/^codexsup node join [\w.-]+$/.test(find("dialog pre")[0].textContent)`)
	w.press(kb.Escape)
	for left := 2; left > 0; left-- {
		w.count(".invite", "", left)
		w.click(".invite button", "Cancel")
	}
	w.count(".invite", "", 0)
	if tokens, err := s.gateway.ListTokens(t.Context()); err != nil || len(tokens) > 0 {
		t.Errorf("the tokens are %v, %v", tokens, err)
	}
}
