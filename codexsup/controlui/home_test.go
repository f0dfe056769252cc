package controlui_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

func rowOf(thread codextest.Thread) string { return `.row[id$="` + thread.ID + `"]` }

func TestSessionsAreSearchedAndPagedByAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	oldest := s.home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "the oldest opening", Assistant: "yes"}}})
	for i := range 58 {
		s.home.Add(codextest.Thread{Name: fmt.Sprintf("Task %02d", i)})
	}
	untitled := s.home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "a private opening", Assistant: "yes"}}})
	w := s.start().open("")
	w.count("#rows .row", "", 50)
	w.see(rowOf(untitled), "a private opening")
	w.count(".host", "", 1)
	// The next page comes with its openings, before any socket has been opened for it.
	w.await(`fetch(find("[rel=next]")[0].href).then(answer => answer.text()).then(page => page.includes("the oldest opening"))`)

	w.press(kb.PageDown)
	w.await(`find(".scroller")[0].scrollTop > 300`)
	w.press(kb.Home)
	w.await(`find(".scroller")[0].scrollTop === 0`)
	pages := read[int](w, "history.length")
	w.await(`(document.querySelector(".skip").click(), document.activeElement.id === "main" && history.length === $1 && !location.hash)`, pages)

	w.click(`[aria-label="Select Task 20"]`, "")
	place := read[float64](w, `(find(".row:has(:checked)")[0].scrollIntoView({block: "center"}), find(".scroller")[0].scrollTop)`)
	w.mouse(w.centreOf(`.row:has(:checked) time`, ""), 1)
	w.see("h1", "Task 20")
	read[int](w, `setTimeout(() => history.back())`)
	w.await(`find(".row").length && find(".scroller")[0].scrollTop === $1`, place)

	w.click("[rel=next]", "")
	w.see(".host header", "51–60 of 60")
	w.see("#selection", "1 selected, 1 not shown")
	w.click("[rel=prev]", "")
	w.see(".host header", "1–50 of 60")
	w.click("[rel=next]", "")
	w.count("#rows .row", "", 10)
	w.reload()
	w.see(rowOf(oldest), "the oldest opening")
	w.count("[rel=next]", "", 0)

	w.press("/TASK  1")
	w.click(`a[href$="+1"]`, "All matching titles") // not the link of an earlier keystroke
	w.see("#selection", "1 selected")
	w.count("#rows .row", "Task 1", 10)
	w.reload()
	w.count("#rows .row", "Task 1", 10)
	w.await(`find("#search")[0].value === "TASK 1"`)
	w.visit("?q=nowhere")
	w.see(".empty", "Nothing matches")
	w.visit("?host=gateway:local&cursor=nonsense")
	w.see(".empty", "cursor")
}

func TestRowsChangeLiveInMoreTabsThanABrowserHasConnections(t *testing.T) {
	t.Parallel()
	s := newSite(t).start()
	tabs := []window{s.open("")}
	tabs[0].see(".empty", "No threads yet")
	for range 6 {
		tab := s.newWindow(tabs[0].ctx)
		tab.visit("")
		tabs = append(tabs, tab)
	}
	other := s.home.Dial(t)
	id, err := codextest.NewThread(t.Context(), other, "hello")
	s.ok(err)
	for _, tab := range tabs {
		tab.see(`#recent a[id$="`+id+`"]`, "hello")
	}
	w := tabs[6]
	w.see("#rows .row", "Held")
	w.click("#rows .row input", "")
	w.see("#toast", "Another process has it open")
	w.count("#selection", "", 0)
	s.ok(other.Close())
	w.see("#rows .row", "Stored")
}

func TestBulkArchiveByKeyboardNeedsItsConfirmation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pending, first, late := s.home.Add(codextest.Thread{Name: "Pending"}), s.home.Add(codextest.Thread{Name: "First"}), s.home.Add(codextest.Thread{Name: "Late"})
	s.home.Add(codextest.Thread{Parent: first.ID})
	s.start().branch(pending)
	w := s.open("")
	w.count("#rows .row", "", 3)
	w.tabTo("[data-all]", "")
	w.press(" ")
	w.see("#selection", "2 selected")
	w.tabTo("#selection button", "Archive")
	w.press(kb.Enter)
	w.see("dialog", "Archive 2 threads?")
	w.see("dialog", "With 1 spawned thread")

	w.await(`!find("dialog form")[0].checkValidity()`)
	if s.archived(first) {
		t.Fatal("the preview archived a thread")
	}
	// A gate that closes after the preview still holds.
	s.branch(late)
	w.tabTo("dialog [name=confirmed]", "")
	w.press(" ")
	w.tabTo("dialog button", "Archive")
	w.press(kb.Enter)
	w.see("dialog .refused", "has not run a first turn")
	w.count("#rows .row", "", 2)
	if !s.archived(first) || s.archived(late) || s.archived(pending) {
		t.Fatalf("archived: first %t, late %t, pending %t", s.archived(first), s.archived(late), s.archived(pending))
	}
}

func TestOldThreadsAreListedForAnArchiveOldestFirst(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	unused := func(name string, days int) codextest.Thread {
		return s.home.Add(codextest.Thread{Name: name, Time: time.Now().AddDate(0, 0, -days)})
	}
	oldest, old := unused("Oldest", 200), unused("Old", 100)
	for range codexsup.MaxPageRows {
		unused("Recent", 80)
	}
	w := s.start().open("")
	w.menu("Archive old threads")
	w.fill("cwd", "/no/such/folder")
	w.see("dialog .problem", "No thread")
	w.fill("cwd", "")
	w.await(`find("dialog li").map(e => e.textContent).join() === "Oldest,Old"`)
	w.click("dialog [name=confirmed]", "")
	w.click("dialog button", "Archive")
	w.see("#toast", "Archived 2 threads")
	if !s.archived(oldest) || !s.archived(old) {
		t.Errorf("archived: the oldest %t, the old one %t", s.archived(oldest), s.archived(old))
	}
}

func TestActiveRowOffersNeitherBranchNorArchive(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	thread := s.home.Add(codextest.Thread{Name: "Busy"})
	// Only a client of the same App Server shows as active.
	shared := s.home.Listen(t, appserver.Unix)
	s.server = codexsup.AppServer{Transport: appserver.Unix, URL: shared.URL}
	held := codextest.Hold(codextest.Say("done"))
	s.home.Model.Enqueue(held.Reply)
	owner, ran := codextest.Dial(t, shared), make(chan error, 1)
	go func() { _, err := codextest.RunTurn(t.Context(), owner, thread.ID, "work"); ran <- err }()
	<-held.Started

	w := s.start().open("")
	w.see("#rows .row", "Active")
	w.count(".row :is(button, input)", "", 0)
	w.click("#rows .row .title", "")
	w.see(".reasons", "It is running")
	w.count("#thread-head button", "Continue", 0)
	held.Release()
	s.ok(<-ran)
	w.see("#thread-head button", "Continue")
	w.menu("Archive")
	w.click("dialog [name=confirmed]", "")
	w.click("dialog button", "Archive")
	w.see(".empty", "No threads yet")
}

func TestNodeIsPairedListedAndRevoked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.home.Add(codextest.Thread{Name: "Here"})
	nodes := s.start().open("nodes")
	w := s.newWindow(nodes.ctx)
	w.visit("")
	laptop := s.joinNode("laptop", codextest.Thread{Name: "There", Turns: []codextest.Turn{{User: "hi", Assistant: "from the node"}}})
	w.see("#pages", "1 waiting")
	nodes.click(".node button", "Approve")
	nodes.see(".node", "Connected")
	nodes.see(".node dd span", "--allow imports")
	nodes.count(".node", "--allow-resume", 0)

	w.see("#recent", "There")
	w.count("#rows .row", "", 2)
	w.count("[data-pick]", "", 1)
	w.await(`find("#host")[0].options.length === 3`)
	w.do(chromedp.Focus(chromedp.CSS("#host")))
	w.press(kb.End)
	w.count("#rows .row", "Here", 0)
	w.click("#rows .row .title", "There")
	w.see(".assistant", "from the node")
	w.click("#open-more", "")
	w.see(".menu button", "Copy")
	w.count(".menu button", "Archive", 0)

	w.visit("")
	laptop.leave()
	w.see("#recent .failed", "")
	w.see(`.host[id^="rows:node:"] .problem`, "")
	w.see("#rows .row", "Here")

	laptop.options.Allow = []nodecmd.Access{nodecmd.Imports}
	laptop.run()
	nodes.click(".node button", "Allow it here")
	nodes.see("dialog", "can then copy threads to it")
	nodes.click("dialog button", "Allow")
	nodes.see("#toast", "Allowed")
	nodes.await(`find(".node dd")[0].textContent.includes("opy threads to it") && !find(".node button", "Allow").length`)

	laptop.leave() // or it would ask to pair again
	nodes.click(".node button", "Remove")
	nodes.click("dialog button", "Remove")
	nodes.see(".empty", "No nodes yet")
	w.count("main, #recent", "laptop", 0)
	nodes.click("button", "Pair a node")
	nodes.click("dialog .choice", "Run turns")
	nodes.click("dialog .choice", "Copy threads")
	nodes.click("dialog button", "Make an invite")
	nodes.await(`/^codexsup node join \S+ --allow imports --allow-resume$/.test(find("dialog pre")[0].textContent)`)
}
