//go:build linux

package codexsup_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

var catalogSizes = flag.String("catalog.threads", "5000", "sizes of the homes for the catalog's benchmarks, such as 5000,50000")

func cachedHome(b *testing.B, recipe codextest.Recipe) *fixture {
	home, err := codextest.CachedHome(b.Context(), recipe, func(text string) { b.Log(text) })
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(home.Close)
	f := newFixture(b)
	f.home, f.opts.CodexHome = home, home.Dir
	return f
}

func atEachSize(b *testing.B, bench func(b *testing.B, f *fixture)) {
	for size := range strings.SplitSeq(*catalogSizes, ",") {
		b.Run(size, func(b *testing.B) {
			n, err := strconv.Atoi(size)
			if err != nil {
				b.Fatal(err)
			}
			bench(b, cachedHome(b, codextest.VariedRecipe(codextest.BenchmarkSeed, n)))
		})
	}
}

// indexed makes the fixture resident, and returns once its index is complete.
func (f *fixture) indexed() *fixture {
	f.opts.Resident = true
	f.localPage(f.sup(), codexsup.Query{Search: "no title has this"}, "")
	return f
}

func percentile95(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)*95/100].Seconds() * 1000
}

func BenchmarkCatalogWarm(b *testing.B) {
	atEachSize(b, func(b *testing.B, f *fixture) {
		sup := f.indexed().sup()
		for _, c := range []struct {
			name, search string
			rows         int
		}{{"page", "", 50}, {"miss", "no title has this", 0}, {"hit", "BILLING", 50}} {
			b.Run(c.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					for host, err := range sup.List(f.ctx, codexsup.Query{Search: c.search}) {
						if err != nil || len(host.Sessions) != c.rows {
							b.Fatal(len(host.Sessions), host.Error, err)
						}
					}
				}
			})
		}
	})
}

// BenchmarkCatalogCold times a start and one page, in turn with bare Codex
// starting and making one scanning list.
func BenchmarkCatalogCold(b *testing.B) {
	atEachSize(b, func(b *testing.B, f *fixture) {
		var bare, oneShot, firstPage, complete time.Duration
		for b.Loop() {
			began := time.Now()
			conn := f.dial(f.home.Options())
			_, err := conn.ListThreads(f.ctx, appserver.ListParams{Limit: 50})
			bare += time.Since(began)
			f.ok(cmp.Or(err, conn.Close()))

			f.opts.Resident, began = false, time.Now()
			f.localPage(f.sup(), codexsup.Query{}, "")
			oneShot += time.Since(began)
			f.restart()

			f.opts.Resident, began = true, time.Now()
			f.localPage(f.sup(), codexsup.Query{}, "")
			firstPage += time.Since(began)
			f.indexed()
			complete += time.Since(began)
			f.restart()
		}
		for unit, sum := range map[string]time.Duration{"bare-ms": bare, "one-shot-ms": oneShot, "first-page-ms": firstPage, "complete-ms": complete} {
			b.ReportMetric(sum.Seconds()*1000/float64(b.N), unit)
		}
		b.ReportMetric(oneShot.Seconds()/bare.Seconds(), "one-shot/bare")
		b.ReportMetric(0, "ns/op")
	})
}

func BenchmarkCatalogShortID(b *testing.B) {
	atEachSize(b, func(b *testing.B, f *fixture) {
		short := codexsup.ShortID(f.localPage(f.sup(), codexsup.Query{Limit: 1}, "").Sessions[0].ThreadID)
		for b.Loop() {
			f.transcriptOf(short, codexsup.Page{Limit: 1})
		}
	})
}

// BenchmarkCatalogChange times from another process's reply to the watcher's change.
func BenchmarkCatalogChange(b *testing.B) {
	atEachSize(b, func(b *testing.B, f *fixture) {
		feed, other := f.watchCatalog(f.indexed().sup(), codexsup.Query{}), f.dial(f.home.Options())
		times := map[string][]time.Duration{}
		await := func(what string, err error, kind codexsup.ChangeType, id string, fits func(*codexsup.Session) bool) {
			f.ok(err)
			began := time.Now()
			feed.await(kind, id, fits)
			times[what] = append(times[what], time.Since(began))
		}
		for b.Loop() {
			id, err := codextest.NewThread(f.ctx, other)
			f.ok(err)
			_, err = other.StartTurn(f.ctx, nil, appserver.TurnParams{ThreadID: id, Text: "hello"})
			await("made", err, codexsup.ChangeAdded, id, nil)
			await("renamed", other.RenameThread(f.ctx, nil, id, "renamed"), codexsup.ChangeChanged, id, func(s *codexsup.Session) bool { return s.Name != "" })
			await("archived", other.ArchiveThread(f.ctx, nil, id), codexsup.ChangeRemoved, id, nil)
		}
		for what, list := range times {
			b.ReportMetric(percentile95(list), what+"-p95-ms")
		}
		b.ReportMetric(0, "ns/op")
	})
}

// childProcesses gives the ids of this process's children.
func childProcesses() (pids []string) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		pids = append(pids, strings.Fields(string(text))...)
	}
	return pids
}

func (f *fixture) cpuTime(pids ...string) (sum time.Duration) {
	for _, pid := range pids {
		stat := f.read("/proc/" + pid + "/stat")
		// utime and stime, in hundredths of a second.
		for _, field := range strings.Fields(stat[strings.LastIndex(stat, ")"):])[12:14] {
			ticks, err := strconv.Atoi(field)
			f.ok(err)
			sum += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	return sum
}

// BenchmarkCatalogCPU gives the share of a core that this process and its Codex
// use. It counts the scripted model and the other client too, which live here.
func BenchmarkCatalogCPU(b *testing.B) {
	atEachSize(b, func(b *testing.B, f *fixture) {
		f.watchCatalog(f.indexed().sup(), codexsup.Query{})
		ours := append(childProcesses(), "self")
		other := f.dial(f.home.Options())
		id, err := codextest.NewThread(f.ctx, other, "hello")
		f.ok(err)
		defer func() { f.ok(other.ArchiveThread(f.ctx, nil, id)) }()
		share := func(unit string, work func()) {
			began, used := time.Now(), f.cpuTime(ours...)
			work()
			b.ReportMetric(100*(f.cpuTime(ours...)-used).Seconds()/time.Since(began).Seconds(), unit)
		}
		// Ten seconds, with a finished item every half second.
		reply := codextest.Reply{}
		for range 20 {
			reply = reply.Then(codextest.SaySlowly(strings.Repeat("word ", 10), 50*time.Millisecond))
		}
		share("streaming-%cpu", func() {
			for b.Loop() {
				f.home.Model.Enqueue(reply)
				_, err := codextest.RunTurn(f.ctx, other, id, "go on")
				f.ok(err)
			}
		})
		time.Sleep(2 * time.Second)
		share("idle-%cpu", func() { time.Sleep(5 * time.Second) })
		b.ReportMetric(0, "ns/op")
	})
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkCatalogHeap(b *testing.B) {
	measure := func(b *testing.B, f *fixture) {
		for b.Loop() {
			// A Supervisor and its connection cost the same with any number of
			// rows. The watch starts the index.
			f.refused(f.transcriptError("01900000-0000-7000-8000-000000000001", codexsup.Page{}), codexsup.ErrNotFound)
			before := liveHeap()
			for _, err := range f.sup().Watch(f.ctx, codexsup.Query{}) {
				f.ok(err)
				break
			}
			f.localPage(f.sup(), codexsup.Query{Search: "no title has this"}, "")
			b.ReportMetric((liveHeap()-before)/float64(len(f.everyRow(codexsup.Query{}))), "heap-B/row")
			f.restart()
		}
		b.ReportMetric(0, "ns/op")
	}
	atEachSize(b, measure)
	b.Run("huge-prompts", func(b *testing.B) {
		measure(b, cachedHome(b, codextest.Recipe{Name: "huge-prompts", Threads: func() []codextest.Thread {
			threads, prompt := codextest.Varied(1, 1000), strings.Repeat("log line\n", 100_000)
			for i := 0; i < len(threads); i += 20 {
				threads[i].Turns[0].User = prompt
			}
			return threads
		}}))
	})
}

// BenchmarkCatalogGrowth gives what 10,000 refreshes add. Each is a new watch
// and a list, while another process keeps renaming, and every tenth list goes
// to Codex.
func BenchmarkCatalogGrowth(b *testing.B) {
	atEachSize(b, func(b *testing.B, f *fixture) {
		oneShot, other := f.open(), f.dial(f.home.Options())
		native := f.localPage(oneShot, codexsup.Query{Limit: 1}, "")
		id := native.Sessions[0].ThreadID
		refresh := func(i int) {
			for _, err := range f.sup().Watch(f.ctx, codexsup.Query{}) {
				f.ok(err)
				break
			}
			f.localPage(f.sup(), codexsup.Query{}, "")
			if i%10 == 0 {
				f.ok(other.RenameThread(f.ctx, nil, id, fmt.Sprint("name ", i)))
				f.localPage(f.sup(), codexsup.Query{Limit: 1}, native.NextCursor)
			}
		}
		count := func() map[string]int {
			descriptors, err := os.ReadDir("/proc/self/fd")
			f.ok(err)
			return map[string]int{"processes": len(childProcesses()), "descriptors": len(descriptors), "goroutines": runtime.NumGoroutine()}
		}
		f.indexed()
		refresh(0)
		time.Sleep(2 * time.Second)
		before := count()
		for b.Loop() {
			for i := range 10_000 {
				refresh(i)
			}
		}
		time.Sleep(2 * time.Second)
		for unit, n := range count() {
			b.ReportMetric(float64(n-before[unit]), "added-"+unit)
		}
	})
}
