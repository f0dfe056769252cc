package controlui_test

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
	"github.com/codexsup/go-sdk/model"
)

var catalogSizes = flag.String("catalog.threads", "5000", "sizes of the homes for the home page's benchmark, such as 5000,50000")

// generatedSite serves the home that the catalog's benchmarks keep in the
// user's cache folder, and makes it if they have not.
func generatedSite(b *testing.B, size string) *site {
	s := newSite(b)
	threads, err := strconv.Atoi(size)
	s.ok(err)
	s.home, err = codextest.CachedHome(b.Context(), codextest.VariedRecipe(codextest.BenchmarkSeed, threads), func(text string) { b.Log(text) })
	s.ok(err)
	b.Cleanup(s.home.Close)
	// A search that finds nothing returns once its index is complete.
	for host, err := range s.start().sup.List(b.Context(), codexsup.Query{Search: "no title has this"}) {
		s.ok(err)
		s.ok(host.Err())
	}
	for _, err := range s.sup.Search(b.Context(), codexsup.SearchQuery{Text: "nothinghasthis"}) {
		s.ok(err)
	}
	return s
}

// instrument gives each new page a meter. It knows when the first row was
// painted, and the longest task; a browser reports none under 50 ms.
func (w window) instrument() {
	_, err := chromedp.Call(w.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `
		window.meter = {firstRow: 0, longestTask: 0, pushed: 0};
		window.WebSocket = class extends WebSocket {
			constructor(address) { super(address).addEventListener("message", ({data}) => meter.pushed += new Blob([data]).size) }
		};
		new PerformanceObserver(tasks => {
			for (const task of tasks.getEntries()) meter.longestTask = Math.max(meter.longestTask, task.duration);
		}).observe({type: "longtask"});
		meter.painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
		meter.when = holds => new Promise(done => new MutationObserver((_, observer) => {
			if (holds()) done(observer.disconnect());
		}).observe(document, {attributes: true, childList: true, characterData: true, subtree: true}));
		meter.when(() => document.querySelector(".row")).then(meter.painted).then(time => meter.firstRow = time);`})
	w.ok(err)
}

func report(b *testing.B, name string, milliseconds []float64) {
	slices.Sort(milliseconds)
	b.ReportMetric(milliseconds[len(milliseconds)/2], name+"-median-ms")
	b.ReportMetric(milliseconds[len(milliseconds)-1], name+"-worst-ms")
	b.ReportMetric(0, "ns/op")
}

func BenchmarkHomePage(b *testing.B) {
	for size := range strings.SplitSeq(*catalogSizes, ",") {
		b.Run(size, func(b *testing.B) {
			w := generatedSite(b, size).open("")
			w.instrument()
			// search types a text at ten keys a second, and gives the time from the last until the answer is painted.
			const search = `(async () => {
				const box = find("#search")[0];
				let began;
				for (let typed = 1; typed <= $1.length; typed++) {
					await new Promise(done => setTimeout(done, 100));
					began = performance.now();
					box.value = $1.slice(0, typed);
					box.dispatchEvent(new Event("input", {bubbles: true}));
				}
				await meter.when(() => document.querySelector($2)?.dataset.answers === $1);
				return await meter.painted() - began;
			})()`
			var first, hits, misses []float64
			for b.Loop() {
				w.visit("")
				w.await("meter.firstRow")
				first = append(first, read[float64](w, "meter.firstRow"))
				hits = append(hits, read[float64](w, search, "BILLING retr", "#hits [data-answers]:has(mark)"))
				misses = append(misses, read[float64](w, search, "nothinghasthis", "#hits .empty"))
			}
			report(b, "first-rows", first)
			report(b, "search-hit", hits)
			report(b, "search-miss", misses)
		})
	}
}

// BenchmarkLongChat opens a Chat of 2,000 turns. Its size counts the scripts and styles, as on a first visit.
func BenchmarkLongChat(b *testing.B) {
	const reply = "The retry makes a **new key** each time, so `Charge` runs twice when the provider times out.\n\n"
	s := newSite(b)
	thread := s.home.Add(codextest.Thread{})
	key := s.start().branch(thread)
	db, err := sqlite.Open(b.Context(), s.stateDir)
	s.ok(err)
	s.ok(errors.Join(db.Update(b.Context(), func(tx store.Tx) (err error) {
		for i := 0; i < 2000 && err == nil; i++ {
			turn := fmt.Sprint("turn ", i)
			_, asked := tx.Append(key, store.Message{Role: "user", Text: turn, Turn: turn, Send: turn, Delivery: model.Delivered, Status: "completed"})
			_, answered := tx.Append(key, store.Message{Role: "assistant", Turn: turn, Text: strings.Repeat(reply, 30) + "```go\nreturn charge(key)\n```"})
			err = errors.Join(asked, answered)
		}
		return err
	}), db.Close()))
	w := s.open("usage")
	w.instrument()
	var opened []float64
	for b.Loop() {
		w.visit("chat?key=" + key)
		opened = append(opened, read[float64](w, paintedOnce, "#log > .assistant:last-child"))
		w.count(".user", "", 30)
	}
	report(b, "open", opened)
	b.ReportMetric(read[float64](w, `performance.getEntries().reduce((sum, entry) => sum + (entry.decodedBodySize ?? 0), meter.pushed)`)/1000, "kB")
}

// paintedOnce gives the time since the page was asked for at which a match is on the screen.
const paintedOnce = `(document.querySelector($1) ? meter.painted() : meter.when(() => document.querySelector($1)).then(meter.painted))`

// BenchmarkLargeTranscript opens one page of 19 MB.
func BenchmarkLargeTranscript(b *testing.B) {
	const paragraph = "The retry makes a **new key** each time, so `Charge` runs twice when the provider times out.\n\n"
	s := newSite(b)
	var thread codextest.Thread
	for i := range 20 {
		thread.Turns = append(thread.Turns, codextest.Turn{User: fmt.Sprint("Turn ", i), Assistant: strings.Repeat(paragraph, 19e6/20/len(paragraph))})
	}
	thread = s.home.Add(thread)
	w := s.start().open("nodes")
	w.instrument()
	var newest, whole, longest []float64
	for b.Loop() {
		w.visit("thread?id=" + thread.ID)
		newest = append(newest, read[float64](w, paintedOnce, "#log > *"))
		whole = append(whole, read[float64](w, paintedOnce, "#log > :nth-child(40)"))
		longest = append(longest, read[float64](w, "meter.painted().then(() => meter.longestTask)"))
	}
	report(b, "newest-turn", newest)
	report(b, "whole-page", whole)
	report(b, "longest-task", longest)
}

// BenchmarkLongReply streams 20,000 deltas as fast as Codex takes them.
func BenchmarkLongReply(b *testing.B) {
	for name, wordsInParagraph := range map[string]int{"paragraphs": 40, "one-paragraph": 20_000} {
		b.Run(name, func(b *testing.B) {
			deltas := make([]string, 20_000)
			for i := range deltas {
				if deltas[i] = fmt.Sprint("w", i, " "); (i+1)%wordsInParagraph == 0 {
					deltas[i] += "\n\n"
				}
			}
			s := newSite(b)
			thread := s.home.Add(codextest.Thread{})
			w := s.start().open("nodes")
			w.instrument()
			var whole, longest []float64
			for b.Loop() {
				source, err := s.sup.History(b.Context(), s.branch(thread), "")
				s.ok(err)
				chat, err := s.sup.Fork(b.Context(), source.Key, source.Messages[0].ID)
				s.ok(err)
				w.visit("chat?key=" + chat.Key)
				w.onChat()
				s.home.Model.Enqueue(codextest.Stream(deltas...))
				read[float64](w, "meter.painted().then(() => meter.longestTask = 0)")
				began := time.Now()
				w.send("write")
				w.await(`document.querySelector(".assistant:not(.streaming):last-child")?.textContent.includes("w19999")`)
				whole = append(whole, time.Since(began).Seconds()*1000)
				longest = append(longest, read[float64](w, "meter.painted().then(() => meter.longestTask)"))
			}
			report(b, "whole-reply", whole)
			report(b, "longest-task", longest)
		})
	}
}

// BenchmarkRequests fetches pages with no browser, and so with no tab open.
func BenchmarkRequests(b *testing.B) {
	for size := range strings.SplitSeq(*catalogSizes, ",") {
		s := generatedSite(b, size)
		v := s.visitor().signIn()
		for _, page := range []struct{ name, query string }{{"home", ""}, {"host", "?host=gateway:local"}, {"titles", "?in=title&q=no+such+title"}} {
			b.Run(size+"/"+page.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					v.expect(http.StatusOK, "</html>", "GET", s.url(page.query), nil)
				}
			})
		}
		s.stop()
	}
}
