package controlui_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func TestOlderTurnsArePrependedWithoutAJump(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var thread codextest.Thread
	for i := range 45 {
		thread.Turns = append(thread.Turns, codextest.Turn{User: fmt.Sprint(i), Assistant: strings.Repeat("A line.\n\n", 1+i%5)})
	}
	thread = s.home.Add(thread)
	w := s.start().open("thread?id=" + thread.ID)
	const inOrder = `find(".user .text").length === 45 - $1 && find(".user .text").every((e, i) => e.textContent == i + $1)`
	w.await(inOrder, 25)
	w.await(`find("#log > :last-child")[0].getBoundingClientRect().bottom <= innerHeight`)

	const settled = `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(() => done(%s)))))`
	w.await(fmt.Sprintf(`(find("#older")[0].scrollIntoView(), `+settled+`)`, "true"))
	place := fmt.Sprintf(settled, `find(".user .text", "25")[0].getBoundingClientRect().top`)
	before := read[float64](w, place)
	w.click("#older", "")
	w.await(inOrder, 5)
	if after := read[float64](w, place); after < before-2 || after > before+2 {
		t.Errorf("the turn in view moved from %v to %v", before, after)
	}
	w.click("#older", "")
	w.await(inOrder, 0)
	w.count("#older", "", 0)
	w.await(`document.activeElement.id === "conversation"`)
	w.reload()
	w.await(inOrder, 0)
}

func TestThreadThatRunsElsewhereIsFollowed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	other := s.home.Dial(t)
	id, err := codextest.NewThread(t.Context(), other, "first")
	s.ok(err)
	w := s.start().open("thread?id=" + id)
	w.see(".assistant", codextest.Echo("first"))

	held, ran := codextest.Hold(codextest.Say("the **second** answer")), make(chan error, 1)
	s.home.Model.Enqueue(held.Reply)
	go func() { _, err := codextest.RunTurn(t.Context(), other, id, "second"); ran <- err }()
	w.see(".user", "second")
	w.see(".working", "another Codex client")
	held.Release()
	s.ok(<-ran)
	w.see(".assistant strong", "second")
	w.count(".working", "", 0)
	w.count(".block", "", 4)
	w.see("h1", "first")
	w.see("#thread-head", "Held by")
	w.see("#thread-head .folder", "work")
	w.await(`document.querySelector("#archive").ariaDisabled`)

	newest, err := other.ListTurns(t.Context(), appserver.TurnsParams{ThreadID: id, Limit: 1})
	s.ok(err)
	s.ok(other.Write(t.Context(), nil, "thread/revert", map[string]string{"threadId": id, "beforeTurnId": newest.Turns[0].ID}, nil))
	w.count(".block", "second", 0)
	w.count(".block", "first", 2)
}

func TestLongTextIsFoldedAndCanBeReadWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const fetched = `fetch(find($1)[0].href).then(answer => answer.text())`
	long := strings.Repeat("A paragraph of the answer.\n\n", 10_000) + "The end."
	key := s.home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "long", Assistant: long}}})
	w := s.start().open("thread?id=" + key.ID)
	w.see(".cut a", "Open all 280 kB")
	if whole := read[string](w, fetched, ".cut a"); whole != long {
		t.Errorf("the whole text has %d bytes, want %d", len(whole), len(long))
	}

	w.continueAs("Branch")
	s.home.Model.Enqueue(codextest.Command("seq 100 399"), codextest.Say("counted"))
	w.send("count")
	w.click(".request [value=accept]", "")
	w.see(".tool summary", "300 lines")
	w.count(".tool pre", "", 0)
	w.click(".tool summary", "")
	w.see(".tool pre", "398\n399")

	// The Chat stores less of an output than the page that saw it run.
	s.home.Model.Enqueue(codextest.Command("seq 10000 11999"), codextest.Say("counted on"))
	w.send("count on")
	w.click(".request [value=accept]", "")
	w.see(".tool summary", "2000 lines")
	w.see(".assistant", "counted on")
	w.see("#chat-head", "Ready")
	s.run(w.onChat(), "a later turn")
	w.reload()
	w.click(".tool summary", "Long output")
	w.see(".tool pre", "11998\n11999")
	w.count(".tool pre", "11000", 0)
	if whole := read[string](w, fetched, ".tool .cut a"); !strings.Contains(whole, "\n11000\n") {
		t.Errorf("the whole output is %.300s", whole)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	var fetched atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer elsewhere.Close()
	tags := `"'><img src=` + elsewhere.URL + `/tag onerror=alert(1)><script>alert(2)</script>`
	message := tags + "\n\n<iframe src=" + elsewhere.URL + "></iframe>\n\n[press](javascript:alert(3)) <javascript:alert(4)> " +
		"![picture](" + elsewhere.URL + "/picture.png)\n\n```" + tags + "\n" + tags + "\n```"
	s := newSite(t)
	thread := s.home.Add(codextest.Thread{
		Name: tags, Cwd: s.home.Work + "/<svg onload=alert(5)>", Branch: tags,
		Turns: []codextest.Turn{{User: message, Reasoning: message, ToolOutput: tags, Assistant: message, Images: []string{elsewhere.URL + "/attached"}}},
	})
	w := s.start().open("")
	inert := func(selector, text string) {
		t.Helper()
		w.see(selector, text)
		const live = `[...document.querySelectorAll("body :is(script, iframe, img:not(.brand img), [onerror], [onload], [href^=javascript i])")].map(e => e.outerHTML)`
		if found := read[[]string](w, live); len(found) > 0 {
			t.Errorf("at %s the page has %q", selector, found)
		}
	}
	inert(".row .title", tags)
	inert(".row .folder", "<svg onload=alert(5)>")
	inert("#recent", tags)
	w.click(rowOf(thread)+" input", "")
	w.click("#selection button", "Archive")
	inert("dialog", tags)
	w.visit("?q=onerror")
	inert(".snippet", "<img src=")
	w.visit("?q=%22%3E%3Cscript%3Ealert(6)%3C/script%3E&host=%22%3E%3Cimg%3E")
	inert(".empty", "no such host")

	w.visit("thread?id=" + thread.ID)
	for _, text := range []string{"<script>alert(2)</script>", "<iframe", "javascript:alert(3)", "javascript:alert(4)", "Image: picture"} {
		inert(".assistant", text)
	}
	w.continueAs("Branch")
	inert("h1", tags)
	inert(".user", tags)
	if fetched.Load() > 0 {
		t.Errorf("the pages made %d requests to another server", fetched.Load())
	}
}
