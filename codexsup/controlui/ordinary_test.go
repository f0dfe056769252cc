package controlui_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

func TestAnOrdinaryChatIsMadeEmptiedAndDeleted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.home.ShareConfig(filepath.Join(s.stateDir, "agents", codexsup.MainAgent, "codex-home"))
	w := s.openChat()
	w.click("#open-more", "")
	w.see(".menu button", "Close the Chat")
	w.count("#reset, #delete", "", 0)
	w.press(kb.Escape)

	w.visit("")
	w.menu("New Chat")
	w.fill("cwd", filepath.Join(s.home.User, "missing"))
	w.see("dialog .problem", "missing")
	w.fits("new")
	w.fill("cwd", s.home.User)
	w.onChat()
	w.send("first")
	w.see(".assistant", codextest.Echo("first"))
	w.see("#chat-head", "Ready")
	w.write("by the way")
	w.click("#ask", "")
	w.see(".apart", codextest.Echo("by the way"))

	w.menu("Empty")
	w.click("dialog button", "Empty the Chat")
	w.see(".empty", "No messages yet")
	w.reload()
	w.see(".empty", "No messages yet")
	w.send("second")
	w.see(".assistant", codextest.Echo("second"))
	w.see("#chat-head", "Ready")
	w.count(".user", "", 1)
	if slices.Contains(s.home.Model.Last().Texts("user"), "first") {
		t.Error("the model got a message from before the Chat was emptied")
	}

	w.menu("Delete")
	w.click("dialog button", "Delete the Chat")
	w.see("#toast", "Deleted the Chat")
	w.count("#chats a", "", 1)
}
