package controlui_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// reads waits until the conversation ends with blocks that hold these texts, in this order.
func (w window) reads(texts ...string) {
	w.t.Helper()
	w.await(`(blocks => $1.every((text, i) => blocks[i]?.textContent.includes(text)))(find("#log > :not(.note)").slice(-$1.length))`, texts)
}

func TestSteerAndQueueShowOnceAndInOrder(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	held := codextest.HoldBetween("First ", "reply")
	s.home.Model.Enqueue(held.Reply)
	w.send("begin")
	w.see(".streaming", "First")
	w.write("afterwards")
	w.click("#queue", "")
	w.see(".user", "Queued")
	w.draftIs("")
	w.write("go left")
	w.see("#send:not([data-posting])", "Steer")
	w.press(kb.Enter)
	w.see(".user", "go left")
	w.draftIs("")
	held.Release()
	for range 2 {
		w.reads("go left", codextest.Echo("go left"), "afterwards", codextest.Echo("afterwards"))
		w.see(".user", "Steered")
		w.reload()
	}
}

func TestUndeliveredMessageIsSentAgainAtTheEnd(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	s.home.Model.Enqueue(codextest.HoldBetween("Half", " never").Reply)
	w.send("begin")
	w.see(".streaming", "Half")
	w.write("left behind")
	w.click("#queue", "")
	w.draftIs("")
	w.click("#stop", "")
	w.see(".failure", "did not reach Codex")
	w.send("later")
	w.see(".assistant", codextest.Echo("later"))
	w.click(".failure button", "Send again")
	w.reads("later", codextest.Echo("later"), "left behind", codextest.Echo("left behind"))
	w.count(".user", "left behind", 1)
	w.count(".failure", "", 0)
}

// providerFaults puts a Chat through what a real provider does to its streams.
func providerFaults(w window, model *codextest.Model) {
	model.Enqueue(codextest.OutOfQuota(time.Now().Add(time.Hour)))
	w.send("one")
	w.see(".failure button", "Try again")
	reason := read[string](w, `find(".failure span")[0].textContent`)
	if strings.ContainsAny(reason, "{`") || reason == "The turn failed." {
		w.t.Errorf("the reason is %q", reason)
	}
	model.Enqueue(codextest.BreakAfter("A broken "), codextest.SaySlowly("a slow reply in words", 20*time.Millisecond))
	w.click(".failure button", "Try again")
	w.count(".failure", "", 2)
	w.click(".failure button", "Try again")
	for range 2 {
		w.count(".assistant", "a slow reply in words", 1)
		w.see(".failure", reason)
		w.see("#chat-head", "Ready")
		w.count(".streaming, .working, .failure button", "", 0)
		w.reload()
	}
}

// labServer is the configuration of an MCP server whose one tool has the user fill a form.
func labServer(t *testing.T) string {
	lab := mcp.NewServer(&mcp.Implementation{Name: "lab", Version: "1"}, nil)
	tool := &mcp.Tool{Name: "order", InputSchema: jsonx.Raw(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	lab.AddTool(tool, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, answered := call.Params.InputResponses["form"].(*mcp.ElicitResult)
		if !answered {
			form := &mcp.ElicitParams{Message: "How many?", RequestedSchema: jsonx.Raw(`{"type":"object","properties":{"count":{"type":"integer"}}}`)}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"form": form}}, nil
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf("%s, %v boxes", answer.Action, answer.Content["count"])}}}, nil
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return lab }, nil))
	t.Cleanup(server.Close)
	return fmt.Sprintf("[mcp_servers.lab]\nurl = %q\nrequired = true\nstartup_timeout_sec = 120\n", server.URL)
}

// requests has a Chat answer each kind of request that comes in numbers or with a form.
func requests(w window, home *codextest.Home) {
	home.Model.Enqueue(codextest.Commands("echo left", "echo right"), codextest.AskUser("colour", "Which colour?", "red", "blue"),
		codextest.CallTool("mcp__lab.order", `{"rush":true}`), codextest.Say("answered"))
	w.send("ask")
	w.count("[data-request]", "", 2)
	w.click("[data-request] [value=accept]", "")
	w.count("[data-request]", "", 1)
	w.click("[data-request] [value=decline]", "")
	w.click(".choice", "blue")
	w.click(".request button", "Answer")
	w.click(`.request [name="field:count"]`, "")
	w.await(`!document.querySelector("[data-settling]")`)
	w.press("12" + kb.Enter)
	w.see(".tool pre", "accept, 12 boxes")
	w.see(".assistant", "answered")
	w.count(".tool", "Declined", 1)
	if heard := strings.Join(home.Model.Last().ToolOutputs, ""); !strings.Contains(heard, `"blue"`) {
		w.t.Errorf("the model heard %s", heard)
	}
}

func TestProviderFaultsAndRequests(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.home.Configure(labServer(t))
	w := s.openChat()
	providerFaults(w, s.home.Model)
	requests(w, s.home)
}

func TestProviderFaultsAndRequestsOnANode(t *testing.T) {
	t.Parallel()
	w, m, _ := newSite(t).openNodeChat(labServer(t))
	providerFaults(w, m.home.Model)
	requests(w, m.home)
}

// addImage has the draft get a picture of that width by the event "paste" or "drop".
func (w window) addImage(event string, width int) {
	w.t.Helper()
	var picture bytes.Buffer
	w.ok(png.Encode(&picture, image.NewGray(image.Rect(0, 0, width, 30))))
	w.await(`(data => {
		data.items.add(new File([Uint8Array.from(atob($1), c => c.charCodeAt(0))], "shot.png", {type: "image/png"}));
		const Kind = $2 === "drop" ? DragEvent : ClipboardEvent;
		return find("#draft")[0].dispatchEvent(new Kind($2, {clipboardData: data, dataTransfer: data, bubbles: true}));
	})(new DataTransfer())`, picture.Bytes(), event)
	w.see("#images button:last-child canvas", "")
}

// keptFiles holds if the browser's database has so many files of drafts.
const keptFiles = `new Promise(done => indexedDB.open("codexsup").onsuccess = ({target: {result: database}}) => {
	database.transaction("files").objectStore("files").count().onsuccess = ({target}) => done(target.result === $1);
	database.close();
})`

func TestTurnShowsItsPlanDiffContextAndImage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.home.Configure(codextest.PlanTool)
	w := s.openChat()
	w.addImage("drop", 20)
	w.addImage("paste", 40)
	w.reload()
	w.count("#images canvas", "", 2)
	w.click("#images button:first-child", "")
	w.await(keptFiles, 1)
	w.reload()
	w.count("#images button", "", 1)
	s.home.Model.Enqueue(
		codextest.UpdatePlan(1, "Write a", "Write b"), codextest.Patch("a.go", "package a"), codextest.Patch("b.txt", "b"), codextest.Say("written").WithUsage(50_000, 0, 100))
	w.send("see this")
	for _, file := range []string{"a.go", "b.txt"} {
		w.see(".request summary", file)
		w.click(".request [value=accept]", "")
	}
	w.see(".plan", "Write b")
	w.see(".changes .keyword", "package")
	w.reads("written", "All that this turn changed")
	w.await(`find("#log > :last-child summary code").map(e => e.textContent).join() === "a.go,b.txt"`)
	w.count("#log", "/dev/null", 0)
	w.see("#chat-head", "% of context")
	w.see("#chat-head", "asks")
	w.count("#images", "", 0)
	w.await(keptFiles, 0)
	w.await(`find(".bubble img")[0].naturalWidth === 40 && find(".user time").at(-1).textContent`)
}

func TestReleasedChatShowsItsHolderAndItsTurns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	key := w.onChat()
	s.run(key, "here")
	handoff, err := s.sup.Release(t.Context(), key)
	s.ok(err)
	other := s.home.Dial(t)
	_, err = codextest.RunTurn(t.Context(), other, handoff.ThreadID, "typed in Codex")
	s.ok(err)
	w.see(".assistant", codextest.Echo("typed in Codex"))
	w.see("#chat-head", "Held by")
	s.ok(other.Close())
	w.see("#chat-head", "Ready")

	_, err = s.sup.CloseChat(t.Context(), key)
	s.ok(err)
	w.see("#gone", "This Chat is gone")
	w.count("#composer, .block", "", 0)
}

func TestLongChatLoadsInPages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var thread codextest.Thread
	for i := range 70 {
		thread.Turns = append(thread.Turns, codextest.Turn{User: fmt.Sprint("question ", i), Assistant: "answer"})
	}
	thread = s.home.Add(thread)
	w := s.start().open("chat?key=" + s.branch(thread))
	w.count(".user", "", 30)
	w.press(kb.PageUp)
	w.await(`find("#conversation")[0].scrollTop < -100`)
	w.click("#older", "")
	w.count(".user", "", 60)
	w.send("new")
	w.count(".user", "", 61)
	w.click("#older", "")
	w.await(`find(".imported .text").length === 70 && find(".imported .text").every((e, i) => e.textContent === "question " + i)`)
	w.see(".divider", "Imported")
}
