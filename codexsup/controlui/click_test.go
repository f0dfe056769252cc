package controlui_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/controlui"
)

func TestSecondClickAllowsNothingUnseen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	s.home.Model.Enqueue(
		codextest.Commands("touch a", "touch b"), codextest.Command("touch c"), codextest.Say("finished"))
	w.send("go")
	w.count("[data-request]", "", 2)
	// Whenever a request goes or comes, this presses Allow on the others before anyone could have read them.
	w.await(`(requests => {
		let seen = requests();
		new MutationObserver(() => {
			if (seen !== (seen = requests())) find("[data-request] [value=accept]").forEach(allow => allow.click());
		}).observe(find("#log")[0], {childList: true, subtree: true});
		return true;
	})(() => [...document.querySelectorAll("[data-request]")].map(e => e.dataset.request).join())`)
	w.click("[data-request] [value=accept]", "")
	w.count(".settled", "Allowed", 1)
	w.click("[data-request] [value=decline]", "")
	w.see("[data-request]", "touch c")
	w.click("[data-request] [value=decline]", "")
	w.see(".assistant", "finished")
	w.count(".settled", "Allowed", 1)
	w.count(".settled", "Declined", 2)
}

func TestDoubleClickOnStopKeepsTheDraft(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	s.home.Model.Enqueue(codextest.HoldBetween("Half", " never").Reply)
	w.send("go")
	w.see(".streaming", "Half")
	w.write("my draft")
	stop, ask := w.centreOf("#stop", ""), w.centreOf("#ask", "")
	w.mouse(stop, 1)
	w.see("#chat-head", "Ready")
	if now := w.centreOf("#ask", ""); now != ask {
		t.Errorf("Side question moved from %v to %v", ask, now)
	}
	w.mouse(stop, 1)
	w.mouse(ask, 2)
	w.count("[data-posting], .aside", "", 0)
	w.draftIs("my draft")
}

// slowArchive holds each real archive until it is let go.
type slowArchive struct {
	codexsup.Service
	begun, release chan struct{}
}

func (s slowArchive) Archive(ctx context.Context, ref codexsup.Ref, opts codexsup.ArchiveOptions) (codexsup.Archived, error) {
	if !opts.DryRun {
		s.begun <- struct{}{}
		<-s.release
	}
	return s.Service.Archive(ctx, ref, opts)
}

func TestCancelStopsAnArchiveAndUndoTakesItBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for i := range 30 {
		s.home.Add(codextest.Thread{Name: fmt.Sprintf("Task %02d", i)})
	}
	slow := slowArchive{begun: make(chan struct{}, 30), release: make(chan struct{}, 30)}
	s.adjust = func(o *controlui.Options) { slow.Service, o.Service = o.Service, &slow }
	let := func() {
		for range 4 {
			<-slow.begun
			slow.release <- struct{}{}
		}
	}
	w := s.start().open("")
	w.count("#rows .row", "", 30)
	w.click("[data-all]", "")
	w.click("#selection button", "Archive")
	w.count("dialog li", "Task", 30)
	w.await(`find(".verdicts")[0].scrollHeight === find(".verdicts")[0].clientHeight`)
	w.click("dialog [name=confirmed]", "")
	cancel := w.centreOf("dialog button", "Cancel")
	w.click("dialog button", "Archive")
	let()
	w.see("dialog", "Archived 4 of 30")
	w.mouse(cancel, 1)
	w.count("dialog", "", 0)
	let()
	w.see("#toast", "Stopped. Archived 8 threads, and left 22.")
	w.count("#rows .row", "", 22)
	w.await(`document.activeElement.matches(".scroller")`)
	w.click("#toast button", "Undo")
	w.see("#toast", "Brought back 8 threads")
	w.count("#rows .row", "", 30)
}

func TestTapBesideThePhoneMenuOnlyClosesIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	thread := s.home.Add(codextest.Thread{Name: strings.Repeat("A long title. ", 12)})
	w := s.start().open("thread?id=" + thread.ID)
	w.do(chromedp.EmulateViewport(390, 740))
	_, err := chromedp.Call(w.ctx, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	w.ok(err)
	beneath := w.centreOf("#open-more", "")
	w.click("#open-sidebar", "")
	w.see("#sidebar", "")
	for _, event := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: beneath.X, Y: beneath.Y}}}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		_, err = chromedp.Call(w.ctx, input.DispatchTouchEvent, event)
		w.ok(err)
	}
	w.count("#sidebar", "", 0)
	w.await(`new Promise(done => requestAnimationFrame(() => done(!document.querySelector(":popover-open"))))`)
}

func TestForkKeepsALongMessageWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	long := strings.Repeat("0123456789 \n", 20_000) + "the end"
	w := s.openChat()
	s.run(w.onChat(), long)
	w.see(".user:not(.imported) button", "Fork from here")
	w.see(".user .cut", "Shortened")
	w.click(".user button", "Fork from here")
	w.draftIs(long)
}

func TestSignOutEndsEverySessionAndDraftOfTheBrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	w := s.openChat()
	w.write("a private draft")
	w.addImage("paste", 40)
	w.await(keptFiles, 1)
	other := s.newWindow(w.ctx)
	other.do(chromedp.Navigate(s.link()))
	if sessions := s.sessions(); sessions != 1 {
		t.Errorf("one browser has %d sessions", sessions)
	}
	w.reload()
	w.draftIs("a private draft")
	other.click("#sidebar button", "Sign out")
	w.see(".notice", "not signed in")
	w.await(`!JSON.stringify(sessionStorage).includes("private")`)
	w.await(keptFiles, 0)
	if sessions := s.sessions(); sessions != 0 {
		t.Errorf("%d sessions are left", sessions)
	}
}
