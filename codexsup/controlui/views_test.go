package controlui_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of every view")

// fits checks that nothing but code and tables scrolls sideways, at a desktop's
// width and a phone's.
func (w window) fits(name string) {
	w.t.Helper()
	for _, device := range []struct {
		name          string
		width, height int64
	}{{"phone", 390, 740}, {"desktop", 1280, 800}} {
		w.do(chromedp.EmulateViewport(device.width, device.height))
		w.await(`find("html, main, .scroller, .head, dialog").every(e => e.scrollWidth <= e.clientWidth)`)
		w.photograph(name + "-" + device.name)
	}
}

func (w window) photograph(name string) {
	if *screenshots == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(w.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		w.ok(err)
		picture, err := chromedp.Run(w.ctx, chromedp.CaptureScreenshot())
		w.ok(err)
		w.ok(os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o644))
	}
}

func TestEveryViewFitsADesktopAndAPhone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	samples := s.home.AddSamples()
	w := s.start().open("nodes")
	w.see(".empty", "No nodes yet")
	w.fits("nodes-empty")
	s.joinNode("build-box",
		codextest.Thread{Name: "Bisect the slow nightly build", Cwd: "/srv/ci", Branch: "main", Time: time.Now().Add(-2 * time.Hour)},
		codextest.Thread{Name: "Rotate the signing keys", Cwd: "/srv/release", Time: time.Now().Add(-50 * time.Hour)})
	w.see(".node", "Waiting for approval")
	w.fits("nodes")
	w.click("button", "Approve")
	w.see(".node", "Connected")

	w.visit("thread?id=" + samples[0].ID)
	w.see(".code", "invoice.ID")
	w.see("#thread-head button", "Continue")
	w.fits("thread")
	w.click("#thread-head button", "Continue")
	w.onChat()
	w.fits("chat-pending")

	s.home.Model.Enqueue(
		codextest.Say("I will give refunds a key from the invoice too, and then run the tests.").Then(codextest.Command("echo ok billing/refund")),
		codextest.AskUser("backfill", "Should old refunds get a key too?", "Yes, backfill them", "No, only new ones"),
		codextest.Patch("refund_key.go", "package billing\n\nfunc refundKey(id string) string { return \"refund-\" + id }"),
		codextest.Say("Refunds now share one key for each invoice."))
	w.send("Do the same for refunds.")
	w.see(".request", "Run this command?")
	w.fits("chat-approval")
	w.click(".request [value=accept]", "Allow")
	w.click(".choice", "only new")
	w.fits("chat-question")
	w.click(".request button", "Answer")
	w.see(".request ins", "refundKey")
	w.fits("chat-diff")
	w.click(".request button", "Decline")
	w.see("#chat-head", "Ready")
	w.menu("Release")
	w.see("dialog", "codex resume")
	w.fits("release")

	s.branch(samples[1])
	w.visit("thread?id=" + samples[1].ID)
	w.see("table", "With the index")
	w.see(".reasons", "first send its Chat a message")
	w.fits("thread-table")
	w.visit("thread?id=00000000-0000-7000-8000-000000000000")
	w.see("#gone", "There is no thread")
	w.fits("thread-missing")

	w.visit("")
	w.see("#rows .row", "Bisect")
	w.fits("sessions")
	w.click(".row:nth-child(3) input", "")
	w.click(".row:nth-child(4) input", "")
	w.fits("selection")
	w.click("#selection button", "Archive")
	w.see("dialog", "Archive 2 threads?")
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
