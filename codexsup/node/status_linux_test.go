package node_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
)

var statusThreads = flag.Int("status.threads", 5000, "size of the home for BenchmarkStatus")

// BenchmarkStatus watches a large home whose daemon runs 50 turns. p95-ms is
// from the model asking for a command until a watch shows the thread waiting,
// so it includes Codex's own time. The node's way ends at a client of its Gateway.
// idle-cpu-% is of one core, for this process with its resident Supervisor, node
// and Gateway, and codex-idle-cpu-% for the Codex processes that those have started.
func BenchmarkStatus(b *testing.B) {
	const running = 50
	ctx := b.Context()
	home := expect.Must(codextest.CachedHome(ctx, codextest.VariedRecipe(codextest.BenchmarkSeed, *statusThreads), func(text string) { b.Log(text) }))(b)
	b.Cleanup(home.Close)
	home.Configure(`approval_policy = "on-request"`)
	var asked atomic.Pointer[time.Time]
	held := codextest.HoldBetween("Working", " still.")
	home.Model.Keep(0)
	home.Model.Script(func(r codextest.Request) codextest.Reply {
		if r.UserText() == "work" {
			return held.Reply
		}
		asked.Store(new(time.Now()))
		return codextest.Command("true")
	})
	daemon := home.Daemon(b)
	theirs := codextest.Dial(b, daemon.Options)
	start := func() string {
		return expect.Must(theirs.StartThread(ctx, nil, appserver.StartParams{}))(b).Thread.ID
	}
	for range running {
		expect.Must(theirs.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: start(), Text: "work"}))(b)
	}
	expect.Eventually(b, "all of them run", func() bool { return home.Model.Count() == running })

	open := func(resident bool) fleettest.Machine {
		m := fleettest.Machine{Home: home, StateDir: b.TempDir()}
		m.Sup = expect.Must(codexsup.Open(ctx, codexsup.Options{
			Resident: resident, StateDir: m.StateDir, CodexHome: home.Dir, Settings: codexsup.Settings{AppServer: codexsup.AppServer{Command: home.Codex}},
			AppServer: func(o *appserver.Options) { o.Env = append(o.Env, home.Env()...) },
		}))(b)
		b.Cleanup(func() { _ = m.Sup.Close() })
		return m
	}
	allWork := func(o codexsup.Overview) bool {
		return len(o.Items) >= running && o.Items[0].State == codexsup.WorkWorking && o.Items[running-1].State == codexsup.WorkWorking
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			sup := open(false).Sup
			expect.Same(b, "whether all work", allWork(expect.Must(sup.Status(ctx, codexsup.StatusQuery{}))(b)), true)
			expect.OK(b, sup.Close())
		}
	})

	m, g := open(true), fleettest.NewGateway(b)
	m.RunNode(b, node.Options{URL: g.URL, Token: g.Token(), Name: "laptop"})
	g.Approve(b, "laptop")
	for _, err := range m.Sup.List(ctx, codexsup.Query{Search: "no title has this"}) {
		expect.OK(b, err) // A search waits for the catalog's index.
	}
	for _, way := range []struct {
		name    string
		service codexsup.Service
	}{{"local", m.Sup}, {"node", dialOwner(b, g)}} {
		b.Run(way.name, func(b *testing.B) {
			until, id := overviews(b, way.service), start()
			until(allWork)
			var times []time.Duration
			for b.Loop() {
				if len(times)%10 == 9 {
					id = start() // The first turn of a thread has the most for a watch to find out.
				}
				turn := expect.Must(theirs.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: id, Text: "ask"}))(b)
				until(shows(codexsup.WorkWaiting))
				times = append(times, time.Since(*asked.Load()))
				expect.OK(b, theirs.InterruptTurn(ctx, nil, id, turn.ID))
				until(func(o codexsup.Overview) bool {
					return slices.ContainsFunc(o.Items, func(w codexsup.Work) bool { return w.TurnID == turn.ID && w.State == codexsup.WorkFinished })
				})
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")

			const settle, idle = 3 * time.Second, 10 * time.Second
			time.Sleep(settle)
			children := childrenOf(b, os.Getpid(), daemon.PID)
			own, codex := timeOnCPU(b, os.Getpid()), timeOnCPU(b, children...)
			time.Sleep(idle)
			b.ReportMetric(100*(timeOnCPU(b, os.Getpid())-own).Seconds()/idle.Seconds(), "idle-cpu-%")
			b.ReportMetric(100*(timeOnCPU(b, children...)-codex).Seconds()/idle.Seconds(), "codex-idle-cpu-%")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func childrenOf(b *testing.B, pid, except int) (children []int) {
	for _, path := range expect.Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)))(b) {
		for word := range strings.FieldsSeq(string(expect.Must(os.ReadFile(path))(b))) {
			if child := expect.Must(strconv.Atoi(word))(b); child != except {
				children = append(children, child)
			}
		}
	}
	return children
}

// timeOnCPU reads each process's own clock, as its ticks are too coarse for one that idles.
func timeOnCPU(b *testing.B, pids ...int) (total time.Duration) {
	for _, pid := range pids {
		var used unix.Timespec
		expect.OK(b, unix.ClockGettime(int32(^pid<<3|2), &used)) // The id is as clock_getcpuclockid(3) makes it.
		total += time.Duration(used.Nano())
	}
	return total
}
