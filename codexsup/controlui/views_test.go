package controlui_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of every view")

// axeVariable names axe-core's axe.min.js.
const axeVariable = "CODEXSUP_TEST_AXE"

// fits checks that nothing but code and tables scrolls sideways at a phone's
// width and a desktop's, and audits the first in the dark and the second in the light.
func (w window) fits(name string) {
	w.t.Helper()
	w.await(`!document.querySelector("[data-settling]")`)
	for _, device := range []struct {
		name, scheme  string
		width, height int64
	}{{"phone", "dark", 390, 740}, {"desktop", "light", 1280, 800}} {
		w.do(chromedp.EmulateViewport(device.width, device.height))
		w.await(`find("html, main, .scroller, .head, dialog, #composer").every(e => e.scrollWidth <= e.clientWidth)`)
		w.photograph(name + "-" + device.name)
		w.prefer(device.scheme)
		w.audit(name + " on a " + device.name)
	}
}

func (w window) prefer(scheme string) {
	_, err := chromedp.Call(w.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	w.ok(err)
}

func (w window) audit(view string) {
	w.t.Helper()
	if os.Getenv(axeVariable) == "" && os.Getenv("CI") == "" {
		return
	}
	if !read[bool](w, `"axe" in window`) {
		source, err := os.ReadFile(os.Getenv(axeVariable))
		if err != nil {
			w.t.Fatalf("%s must name axe-core's axe.min.js: %v", axeVariable, err)
		}
		_, err = try[bool](w, string(source)+"\n;true")
		w.ok(err)
	}
	for _, fault := range read[[]string](w, `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => violations
		.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.help + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`) {
		w.t.Errorf("%s: %s", view, fault)
	}
}

func (w window) photograph(name string) {
	if *screenshots == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		w.prefer(scheme)
		picture, err := chromedp.Run(w.ctx, chromedp.CaptureScreenshot())
		w.ok(err)
		w.ok(os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o644))
	}
}

func TestEveryViewFitsAndIsAccessible(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.home.Configure(codextest.PlanTool)
	samples := s.home.AddSamples()
	const longTitle = "Work out why the nightly export to the warehouse drops the rows of customers who changed their billing address twice in one day"
	long := s.home.Add(codextest.Thread{Name: longTitle + " (EU)", Time: time.Now().Add(-70 * time.Hour)})
	w := s.start().open("nodes")
	w.see(".empty", "No nodes yet")
	w.click("button", "Pair a node")
	w.see("dialog", "Read its threads")
	w.fits("invite")
	w.click("dialog button", "Make an invite")
	w.see("dialog", "codexsup node join")
	w.fits("invitation")
	w.press(kb.Escape)
	s.joinNode("build-box",
		codextest.Thread{Name: "Bisect the slow nightly build", Cwd: "/srv/ci", Branch: "main", Time: time.Now().Add(-2 * time.Hour)},
		codextest.Thread{Name: "Rotate the signing keys", Cwd: "/srv/release", Time: time.Now().Add(-50 * time.Hour)})
	w.see(".node", "Waiting for approval")
	w.fits("nodes")
	w.click("button", "Approve")
	w.see(".node", "Connected")

	w.visit("thread?id=" + samples[0].ID)
	w.see(".code .keyword", "return")
	w.click("#open-more", "")
	w.fits("thread")
	w.press(kb.Escape)
	w.click("#thread-head button", "Continue")
	w.see("dialog", "Full fork")
	w.fits("continue")
	w.click("dialog button", "Continue")
	key := w.onChat()

	s.home.Model.Enqueue(
		codextest.UpdatePlan(1, "Find where refunds make their key", "Take the key from the invoice", "Run the tests"),
		codextest.Patch("refund_key.go", "package billing\n\n// refundKey is the same for every attempt.\nfunc refundKey(id string) string { return \"refund-\" + id }").
			WithUsage(48_000, 31_000, 2_400),
		codextest.AskUser("backfill", "Should old refunds get a key too?", "Yes, backfill them", "No, only new ones"),
		codextest.Command("echo ok billing/refund"), codextest.Say("Refunds now share one key for each invoice.").WithUsage(52_000, 47_000, 300))
	w.send("Do the same for refunds.")
	w.see(".request ins", "refundKey")
	w.fits("chat-diff")
	w.do(chromedp.EmulateViewport(390, 740))
	w.await(`find("#conversation")[0].offsetHeight > 0.78 * innerHeight`)
	w.click(".request [value=accept]", "Allow")
	w.click(".choice", "only new")
	w.fits("chat-question")
	w.click(".request button", "Answer")
	w.see(".request", "Run this command?")

	w.visit("")
	w.see(".work .request", "Run this command?")
	w.see(".row", "Bisect")
	w.fits("home")
	w.click(".request [value=accept]", "Allow")
	w.count(".work .request", "", 0)
	w.visit("chat?key=" + key)
	w.see(".assistant", "Refunds now share")
	w.see("#chat-head", "Ready")
	w.fits("chat")

	w.visit("usage")
	w.see(".days", "")
	w.fits("usage")
	w.visit("?q=the")
	w.see(".hit mark", "")
	w.fits("search")
	w.visit("thread?id=" + long.ID)
	w.await(`find("h1", $1).some(e => e.scrollHeight <= e.clientHeight + 2 && e.scrollWidth <= e.clientWidth)`, longTitle)
	w.menu("Copy")
	w.see("dialog select", "build-box")
	w.fits("copy")
	w.visit("thread?id=" + strings.Repeat("0", 8))
	w.see("#gone", "cannot be shown")
	w.fits("gone")

	w.visit("?host=gateway:local")
	w.click("[data-all]", "")
	w.await(`find(".row .title", $1).some(e => e.scrollWidth <= e.clientWidth)`, longTitle)
	w.fits("threads")
	w.click("#selection button", "Archive")
	w.see("dialog", "threads?")
	w.fits("archive")
	w.press(kb.Escape)

	w.do(chromedp.EmulateViewport(390, 740))
	w.count("#sidebar", "", 0)
	w.click("#open-sidebar", "")
	w.see("#sidebar", "build-box")
	w.photograph("menu-phone")
	w.click("#sidebar button", "Sign out")
	w.see(".notice", "codexsup link")
	w.fits("signed-out")
}
