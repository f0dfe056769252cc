package controlui_test

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestHomeTellsWhatWaitsAndTakesItsAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	thread := s.home.Add(codextest.Thread{Name: "Source"})
	key := s.start().branch(thread)
	w := s.open("")
	w.see("#calm", "Nothing is waiting")
	w.await(`document.querySelector("#news ul")`) // what comes with the first of these is no news
	// The tab is in the background of a browser that allows notifications.
	w.await(`(window.told = [], document.hasFocus = () => false, window.Notification = class {
		static permission = "granted";
		constructor(title, {body}) { told.push(title + ": " + body) }
	})`)

	s.home.Model.Enqueue(codextest.Command("echo from home"), codextest.Fail("no credit"))
	expect.Must(s.sup.Send(t.Context(), key, codexsup.Input{Text: "go", Interactive: true}))(t)
	w.see(".work .request", "echo from home")
	w.see("#pages", "1 waiting")
	w.await(`document.title.startsWith("(1) ") && fetch(document.querySelector("[rel=icon]").href).then(icon => icon.text()).then(svg => svg.includes(">1<"))`)
	w.await(`told.join() === "Needs approval: Source"`)

	w.click(".work [value=accept]", "")
	w.see(".group", "Failed")
	w.see(".work", "no credit")
	w.await(`told.length === 2 && document.title === "Home · codexsup"`)
	w.click(".work .title", "Source")
	w.see(".tool", "from home")
}

func TestTerminalsRequestIsJoinedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	terminal := codextest.Dial(t, s.home.Daemon(t).Options)
	w := s.start().open("")
	s.home.Model.Enqueue(codextest.Command("echo one"), codextest.Command("echo two"), codextest.Say("both ran"))
	id := expect.Must(terminal.StartThread(t.Context(), nil, appserver.StartParams{}))(t).Thread.ID
	expect.Must(terminal.StartTurn(t.Context(), nil, appserver.TurnParams{ThreadID: id, Text: "go"}))(t)
	w.see(".work .detail", "echo one")
	w.count("[data-request]", "", 0)
	w.click(".work a", "Review")
	w.click(".work [value=accept]", "")
	w.see(".work .request", "echo two")

	w.click(".work .title", "")
	w.click("#bottom a", "Review")
	w.click("#bottom [value=accept]", "")
	w.see(".assistant", "both ran")
	w.count("#bottom *, .working", "", 0)
}
