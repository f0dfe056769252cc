package controlui_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// openChat opens a new branch of a one-turn thread.
func (s *site) openChat() window {
	s.t.Helper()
	thread := s.home.Add(codextest.Thread{Name: "Source", Turns: []codextest.Turn{{User: "old question", Assistant: "old answer"}}})
	w := s.start().open("chat?key=" + s.branch(thread))
	w.onChat()
	return w
}

func TestContinueCloseSendForkRenameAndRelease(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.home.Add(codextest.Thread{Name: "Source", Turns: []codextest.Turn{{User: "old question", Assistant: "old answer"}}})
	w := s.start().open("")
	w.continueAs("Branch")
	w.click("#ask", "")
	w.see("#toast", "its first message")
	w.menu("Close")
	w.click("dialog button", "Close the Chat")
	w.see("#chats", "Continue a thread")

	parent := w.continueAs("Branch")
	w.see(".imported", "old answer")
	w.see(".divider", "This Chat starts here")
	w.see(".lock", "Codex's choice")
	for _, text := range []string{"one", "two"} {
		w.send(text)
		w.see(".assistant:not(.imported)", codextest.Echo(text))
		w.see("#chat-head", "Ready")
	}
	w.see(".lock", "mock-model")
	w.send("/codex status")
	w.see(".apart", "Model lock: true")
	w.see("#chat-head", "Ready")
	w.menu("Release")
	w.see("dialog", "codex resume ")
	w.click("dialog button", "Close")

	w.click(".user button", "Fork from here")
	w.await(`new URLSearchParams(location.search).get("key") !== $1`, parent)
	w.draftIs("two")
	w.see(".assistant", codextest.Echo("one"))
	w.count(".user", "two", 0)
	w.count("#chats a", "Source", 2)
	w.see("h1", "Source (2)")
	w.menu("Rename")
	w.fill("title", "Second try")
	w.see("#chats a", "Second try")
	w.menu("Full transcript")
	w.see("#thread-head a", "Open Chat")
	w.see(".reasons", "belongs to a Chat")
}

func TestRequestsAreAnsweredInPlace(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	s.home.Model.Enqueue(
		codextest.Command("touch allowed"), codextest.Command("touch declined #\u202e"), codextest.Patch("patched", "hello"),
		codextest.AskUser("colour", "Which colour?", "red", "blue"), codextest.AskUser("shade", "Which shade?", "dark"), codextest.Say("all done"))
	w.send("go")
	w.see(".request pre", "touch allowed")
	w.reload()
	w.see("#chat-head", "Waiting for you")
	w.see("#chats .dot.warn", "")
	w.count(".tool", "Running", 0)
	w.count(".request", "/bin/", 0)
	w.see(".request form:not([data-settling])", "")
	w.tabTo(".request [value=accept]", "")
	w.press(kb.Enter)
	w.see(".request pre", "touch declined #<U+202E>")
	w.click(".request button", "Decline")
	w.see(".request ins", "+hello")
	w.click(".request [value=accept]", "")
	w.click(".request button", "Answer")
	w.see(".request .problem", "type an answer")
	w.click(".choice", "blue")
	w.click(".request button", "Answer")
	w.see(".request legend", "Which shade?")
	w.click(".request [type=text]", "")
	w.press("ultramarine" + kb.Enter)
	w.see(".assistant", "all done")

	for name, want := range map[string]bool{"allowed": true, "declined": false, "patched": true} {
		if _, err := os.Stat(filepath.Join(s.home.Work, name)); (err == nil) != want {
			t.Errorf("the file %s: %v", name, err)
		}
	}
	if heard := strings.Join(s.home.Model.Last().ToolOutputs, ""); !strings.Contains(heard, `"blue"`) || !strings.Contains(heard, "ultramarine") {
		t.Errorf("the model heard %s", heard)
	}
}

func TestReloadSideQuestionAndStopInMidTurn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	first, second := codextest.HoldBetween("The first half", " and the second."), codextest.Hold(codextest.Say("never"))
	s.home.Model.Enqueue(first.Reply, codextest.Say("A side answer."), second.Reply)
	w.send("talk")
	w.see(".streaming", "The first half")
	w.write("by the way?")
	w.reload()
	w.see(".streaming", "The first half")
	w.draftIs("by the way?")

	w.click("#ask", "")
	w.see(".assistant.apart", "A side answer.")
	first.Release()
	w.see(".assistant", "The first half and the second.")
	w.see("#chat-head", "Ready")
	w.count(".assistant", "The first half", 1)

	w.send("more")
	<-second.Started
	w.click("#stop", "")
	w.see(".note", "stopped")
	w.reload()
	w.see(".note", "stopped")
	w.see(".assistant.apart", "A side answer.")
}

func TestServerRestartInMidTurnLosesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	s.home.Model.Enqueue(codextest.HoldBetween("Half", " never").Reply)
	w.send("before")
	w.see(".streaming", "Half")
	w.see("#ask:not([aria-disabled])", "")
	s.stop()
	w.see("#offline", "")
	w.write("after")
	w.count("[data-live]", "", 0)
	w.click("#ask", "")
	w.see("#toast", "out of reach")
	w.draftIs("after")

	s.start()
	w.count("#offline", "", 0)
	w.see(".unknown", "was shut down")
	w.see(".assistant", "Half")
	w.count(".streaming, .working", "", 0)
	w.click("#send:not([aria-disabled])", "")
	w.see(".assistant", codextest.Echo("after"))
	w.count(".user", "before", 1)
	if s.home.Model.Count() != 2 {
		t.Errorf("the model was asked %d times", s.home.Model.Count())
	}
}

func TestSendWhoseAnswerWasLostRunsOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// The first send's failure is told before its message arrives, and the second's after.
	var sends atomic.Int32
	goOn := make(chan struct{}, 1)
	defer close(goOn)
	s.wrap = func(ui http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/send") {
				ui.ServeHTTP(w, r)
				return
			}
			_ = r.ParseForm() // which the UI does again, and checks
			copied := r.Clone(t.Context())
			deliver := func() { ui.ServeHTTP(httptest.NewRecorder(), copied) }
			if sends.Add(1) == 1 {
				go func() { <-goOn; deliver() }()
			} else {
				deliver()
				<-goOn
			}
			w.WriteHeader(http.StatusBadGateway)
		})
	}
	w := s.openChat()
	w.write("once")
	w.press(kb.Enter)
	w.see("#composer .problem", "did not answer")
	goOn <- struct{}{}
	w.see(".assistant", codextest.Echo("once"))
	w.draftIs("")
	w.count("#composer .problem", "", 0)
	w.see("#chat-head", "Ready")

	w.send("once")
	w.count(".assistant", codextest.Echo("once"), 2)
	goOn <- struct{}{}
	w.count("[data-posting], #composer .problem", "", 0)
	w.see("#chat-head", "Ready")
	if s.home.Model.Count() != 2 {
		t.Errorf("the model was asked %d times", s.home.Model.Count())
	}
}

func TestMissingFolderIsMendedFromTheChat(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	s.ok(os.Rename(s.home.Work, s.home.Work+"-moved"))
	w.write("keep me")
	w.press(kb.Enter)
	w.click("#composer button", "Choose a folder")
	w.fill("cwd", s.home.Work+"-moved")
	w.count("dialog, #composer :is(.problem, .banner)", "", 0)
	w.draftIs("keep me")
	w.click("#send:not([aria-disabled])", "")
	w.see(".assistant", codextest.Echo("keep me"))
	w.count(".user", "keep me", 1)
}

func TestFullAndInPlaceChatsTakeAndClearAModel(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	full, inPlace := s.home.Add(codextest.Thread{Name: "Forked"}), s.home.Add(codextest.Thread{Name: "Itself"})
	w := s.start().open("thread?id=" + full.ID)
	w.continueAs("Full fork")
	w.see("#chat-head", "Full fork")
	w.menu("Change the model")
	w.fill("effort", "high")
	w.count("dialog", "", 0)
	if chat, err := s.sup.Chat(t.Context(), w.onChat()); err != nil || chat.Mode != codexsup.ContinueFull || chat.Effort != "high" {
		t.Errorf("the Chat is %+v, %v", chat, err)
	}
	w.see("#chat-head", "mock-model, high")
	w.menu("Change the model")
	w.fill("model", "another-model")
	w.see("#chat-head", "another-model, high")
	w.menu("Change the model")
	w.await(`find("dialog [name=effort]").some(e => !(e.value = ""))`)
	w.fill("model", "")
	w.await(`find("#chat-head .facts span").some(e => e.textContent === "mock-model")`)

	w.visit("thread?id=" + inPlace.ID)
	w.continueAs("In place")
	w.send("more")
	w.see(".assistant", codextest.Echo("more"))
	w.visit("thread?id=" + inPlace.ID)
	w.see(".assistant", codextest.Echo("more"))
}
