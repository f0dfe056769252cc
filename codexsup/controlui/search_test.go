package controlui_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// search replaces what is in the search box.
func (w window) search(text string) {
	w.t.Helper()
	w.await(`document.readyState === "complete" && (find("#search")[0].focus(), find("#search")[0].select(), true)`)
	_, err := chromedp.Call(w.ctx, input.InsertText, input.InsertTextParams{Text: text})
	w.ok(err)
}

func TestSearchFindsTitlesIDsAndTurns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	long := codextest.Thread{Name: "Fix the billing retries"}
	for i := range 45 {
		long.Turns = append(long.Turns, codextest.Turn{User: fmt.Sprint("question ", i), Assistant: "an answer"})
	}
	long.Turns[22].Assistant = "The **culprit** is a stale <b>semaphore</b>."
	long = s.home.Add(long)
	untitled := s.home.Add(codextest.Thread{Time: time.Now(), Turns: []codextest.Turn{{User: "an opening line", Assistant: "yes"}}})
	w := s.start().open("usage")
	w.see("#usage h2", "")
	w.do(chromedp.KeyEvent("k", chromedp.KeyModifiers(kb.ModifierCtrl)))
	w.await(`document.activeElement.id === "search"`)

	for _, c := range []struct{ text, want string }{
		{"retries fix", long.Name}, {"billing  retries", long.Name}, {codexsup.ShortID(long.ID), long.Name},
		{untitled.ID, "an opening line"}, {"Untitled", "an opening line"},
	} {
		w.search("zzzz")
		w.see(".empty", "Nothing matches")
		w.search(c.text)
		w.count(".row", "", 1)
		w.see(".row .title", c.want)
	}
	w.click(".row .title", "")
	w.see("h1", "an opening line")

	w.visit("?q=semaphore&in=user")
	w.see(".empty", "Nothing matches")
	w.visit("")
	w.search("stale semaph")
	w.see(".snippet mark", "semaph")
	w.see(".snippet", "The culprit is a stale <b>")
	w.await(`find("#hits [data-answers]")[0].dataset.answers === "stale semaph"`)
	w.press(kb.ArrowDown + kb.Enter)
	w.await(`find(".found", "question 22").some(e => e.getBoundingClientRect().top >= 0 && e.getBoundingClientRect().bottom < innerHeight)`)
	w.click("#bottom a", "Later turns")
	w.see(".user", "question 23")
	w.click("#bottom a", "The newest turn")
	w.see(".user", "question 44")
}

func TestUsageIsChartedByDayProjectAndModel(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.home.Model.Enqueue(codextest.Say("hi").WithUsage(12_000, 9_000, 500))
	_, err := codextest.NewThread(t.Context(), s.home.Dial(t), "hello")
	s.ok(err)
	w := s.start().open("usage?days=7")
	w.await(`find(".totals dd").map(e => e.textContent).join() === "3.0k,9.0k,500"`)
	// Midnight may have passed since the turn.
	w.await(`/^0,0,0,0,0,(0,100|100,0)$/.test(find(".days .output").map(e => e.height.baseVal.value).join())`)
	for _, label := range []string{"work", "mock-model"} {
		w.await(`find(".bars tr", $1)[0].textContent.includes("12.5k")`, label)
	}
}
