package controlui_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

var closeChromium = func() {}

func TestMain(m *testing.M) {
	if doomed := os.Getenv(doomedVariable); doomed != "" {
		serveUntilKilled(doomed)
	}
	m.Run()
	closeChromium()
}

// findChromium prefers the headless shell, which draws the same pages for far less CPU.
func findChromium() string {
	for _, name := range []string{os.Getenv("CHROME_BIN"), "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// chromium is the one browser of all tests. chromedp gives it a fresh profile,
// and turns its sandbox off only for root.
var chromium = sync.OnceValues(func() (context.Context, error) {
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(findChromium()), chromedp.WSURLReadTimeout(patience), chromedp.WindowSize(1280, 800)}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync",
		// Spinners are drawn in software, and each tab would start a process or two.
		"force-prefers-reduced-motion", "process-per-site",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	options = append(options, chromedp.Flag("disable-features", "SpareRendererForSitePerProcess"))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	closeChromium = func() { cancel(); release() }
	return ctx, chromedp.Do(ctx)
})

// window is one tab. An uncaught exception or a breach of the content policy
// in it fails the test.
type window struct {
	*site
	ctx context.Context
}

// open signs in and goes to a page.
func (s *site) open(address string) window {
	s.t.Helper()
	if findChromium() == "" && os.Getenv("CI") == "" {
		s.t.Skip("no Chromium was found; put chromium on PATH, or name one in CHROME_BIN")
	}
	browser, err := chromium()
	s.ok(err)
	w := s.newWindow(browser)
	w.do(chromedp.Navigate(s.link()))
	if address != "" {
		w.visit(address)
	}
	return w
}

// untimed keeps the machine's speed out of a test. A toast stays until it is replaced,
// a request settles at once, and a page that is being left says so.
const untimed = `{
	const later = setTimeout, settling = 1000, shortestToast = 4000;
	window.setTimeout = (act, delay) => delay >= shortestToast ? 0 : later(act, delay === settling ? 20 : delay);
	navigation.addEventListener("navigate", ({destination}) => window.leaving ||= !destination.sameDocument);
	addEventListener("pageshow", () => window.leaving = false);
}`

func (s *site) newWindow(parent context.Context) window {
	s.t.Helper()
	ctx, cancel := chromedp.NewContext(parent)
	// A tab that counts as hidden draws no frames.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	s.ok(err)
	_, err = chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: untimed})
	s.ok(err)
	var listening sync.WaitGroup
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err == nil && (message.IsException() || message.Source == "security") {
				s.t.Errorf("the page reported: %s", message.Text)
			}
		}
	})
	s.t.Cleanup(func() { cancel(); listening.Wait() })
	return window{s, ctx}
}

func (w window) do(steps ...chromedp.Action[chromedp.Void]) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	w.ok(chromedp.Do(ctx, steps...))
}

func (w window) visit(address string) { w.t.Helper(); w.do(chromedp.Navigate(w.url(address))) }
func (w window) reload()              { w.t.Helper(); w.do(chromedp.Reload()) }

// press sends a key's text with its keydown, as a keyboard does, so that a
// handler can prevent it.
func (w window) press(keys string) {
	w.t.Helper()
	w.await(`document.readyState === "complete"`)
	for _, key := range keys {
		events := kb.Encode(key)
		events[0].Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{events[0], events[len(events)-1]} {
			_, err := chromedp.Call(w.ctx, input.DispatchKeyEvent, *event)
			w.ok(err)
		}
	}
}

// script gives a JavaScript expression its values as $1, $2 and $3. In it,
// find(selector, text) gives the elements that are shown and hold the text.
func script(expression string, values ...any) string {
	encoded, _ := jsonx.Marshal(values)
	return `((find, [$1, $2, $3]) => (` + expression + `))((selector, text = "") =>
		[...document.querySelectorAll(selector)].filter(e => e.checkVisibility({visibilityProperty: true}) && e.textContent.includes(text)), ` + string(encoded) + `)`
}

func try[T any](w window, expression string) (T, error) {
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

func read[T any](w window, expression string, values ...any) T {
	w.t.Helper()
	value, err := try[T](w, script(expression, values...))
	w.ok(err)
	return value
}

// await waits, across navigations too, until an expression is truthy.
func (w window) await(expression string, values ...any) {
	w.t.Helper()
	source := "!window.leaving && Promise.resolve(" + script(expression, values...) + ").then(Boolean)"
	var err error
	if !eventually(func() (holds bool) { holds, err = try[bool](w, source); return holds }) {
		text, _ := try[string](w, `[location.href, ...[...document.querySelectorAll("#toast, dialog, main")].map(e => e.innerText)].join(" / ").replace(/\s+/g, " ")`)
		w.t.Fatalf("gave up waiting for %.90s %.200s (%v) on\n%.2000s", expression, fmt.Sprint(values...), err, text)
	}
}

func (w window) see(selector, text string) {
	w.t.Helper()
	w.await("find($1, $2).length", selector, text)
}

func (w window) count(selector, text string, want int) {
	w.t.Helper()
	w.await("find($1, $2).length === $3", selector, text, want)
}

// click waits until the last match can be reached by a pointer. It looks and
// clicks in one task, so that no live change can come in between.
func (w window) click(selector, text string) {
	w.t.Helper()
	w.await(`document.readyState === "complete" && find($1, $2).slice(-1).some(e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		if (!e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) || e.matches("[data-posting], [data-settling] *")) return false;
		e.focus();
		e.click();
		return true;
	})`, selector, text)
}

// menu presses an item of the heading's menu.
func (w window) menu(text string) {
	w.t.Helper()
	w.click("#open-more", "")
	w.click(".menu :is(a, button):not([aria-disabled])", text)
}

type point struct{ X, Y float64 }

func (w window) centreOf(selector, text string) point {
	w.t.Helper()
	w.see(selector, text)
	return read[point](w, `(box => ({X: box.x + box.width / 2, Y: box.y + box.height / 2}))(find($1, $2)[0].getBoundingClientRect())`, selector, text)
}

// mouse clicks whatever is at a point. The second click of a double click has the count 2.
func (w window) mouse(at point, count int64) {
	w.t.Helper()
	for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
		_, err := chromedp.Call(w.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, ClickCount: count})
		w.ok(err)
	}
}

// continueAs goes through the dialog of the last Continue button.
func (w window) continueAs(way string) string {
	w.t.Helper()
	w.click("button.onward", "Continue")
	w.click("dialog .choice", way)
	w.click("dialog button", "Continue")
	return w.onChat()
}

// fill types into the open dialog's field of that name, and presses Enter.
func (w window) fill(name, text string) {
	w.t.Helper()
	w.await(`find("dialog [name=" + $1 + "]").some(e => (e.focus(), !(e.value = "")))`, name)
	_, err := chromedp.Call(w.ctx, input.InsertText, input.InsertTextParams{Text: text})
	w.ok(err)
	w.press(kb.Enter)
}

// onChat waits until a Chat's page is live, and gives its key.
func (w window) onChat() string {
	w.t.Helper()
	w.see("#chat-head .badge", "")
	return read[string](w, `new URLSearchParams(location.search).get("key")`)
}

func (w window) write(text string) {
	w.t.Helper()
	w.click("#draft", "")
	_, err := chromedp.Call(w.ctx, input.InsertText, input.InsertTextParams{Text: text})
	w.ok(err)
}

func (w window) send(text string) {
	w.t.Helper()
	w.see("#send:not([aria-disabled], [data-posting])", "Send")
	w.write(text)
	w.press(kb.Enter)
	w.see(".bubble", text)
	w.draftIs("")
}

func (w window) draftIs(text string) {
	w.t.Helper()
	w.await(`find("#draft")[0].value === $1`, text)
}

// tabTo presses Tab until the focus is on a match.
func (w window) tabTo(selector, text string) {
	w.t.Helper()
	w.see(selector, text)
	for range 100 {
		if read[bool](w, "find($1, $2).includes(document.activeElement)", selector, text) {
			return
		}
		w.press(kb.Tab)
	}
	w.t.Fatalf("the keyboard does not reach %s", selector)
}
