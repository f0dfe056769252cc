package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"syscall"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/tools"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	// hostVariable makes this program the load test's server, and holds its token.
	hostVariable = "CODEXSUP_BENCH_HOST"
	// idleRelease is short, so that the audit need not wait minutes for it.
	idleRelease = 3 * time.Second
	// settling is longer than that, and than the store keeps spare connections.
	settling = 6 * time.Second
)

// vitals is what a server must give back once the load is gone.
type vitals struct {
	URL        string
	Goroutines int
	Heap       float64
	Stacks     string

	// private is resident memory apart from the program's own pages, which come in as code first runs.
	private               float64
	descriptors, children int
}

// serveAsHost wires a Gateway and a Supervisor as `codexsup serve` does, and
// prints its vitals at the start and at each SIGHUP.
func serveAsHost(ctx context.Context) error {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGHUP)
	g, err := gateway.Open(gateway.Options{
		Token: os.Getenv(hostVariable), NodePolicy: nodecmd.Policy{Allow: []string{nodecmd.Resume, nodecmd.StreamTurn}},
	})
	if err != nil {
		return err
	}
	defer g.Close()
	sup, err := codexsup.Open(ctx, codexsup.Options{
		Resident: true, Fleet: g, IdleRelease: idleRelease,
		Agents: map[string]codexsup.Harness{codexsup.MainAgent: {Tools: tools.All()}},
	})
	if err != nil {
		return err
	}
	defer sup.Close()
	server := httptest.NewServer(g.Handler(sup))
	defer server.Close()
	for {
		runtime.GC() // pools empty at the second collection
		debug.FreeOSMemory()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		var stacks strings.Builder
		if err := pprof.Lookup("goroutine").WriteTo(&stacks, 1); err != nil {
			return err
		}
		line, err := jsonx.Marshal(vitals{URL: server.URL, Goroutines: runtime.NumGoroutine(), Heap: float64(memory.HeapAlloc) / (1 << 20), Stacks: stacks.String()})
		if err != nil {
			return err
		}
		fmt.Printf("%s\n", line)
		select {
		case <-asked:
		case <-ctx.Done():
			return nil
		}
	}
}

// host is the load test's server, seen from outside.
type host struct {
	*child
	url, token string
}

func startHost(home *codextest.Home, stateDir string) (*host, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	h, cmd := &host{token: rand.Text()}, exec.Command(self)
	cmd.Env = append(environment(home, stateDir), hostVariable+"="+h.token)
	if h.child, err = startChild(cmd); err != nil {
		return nil, err
	}
	var first vitals
	if err := h.readLine(&first); err != nil {
		h.Kill()
		return nil, err
	}
	h.url = "ws" + strings.TrimPrefix(first.URL, "http")
	return h, nil
}

func (h *host) dial(ctx context.Context) (*gateway.Client, error) {
	return gateway.Dial(ctx, gateway.DialOptions{URL: h.url, Token: h.token})
}

func (h *host) vitals() (v vitals, err error) {
	if err := h.cmd.Process.Signal(syscall.SIGHUP); err != nil {
		return v, err
	}
	err = h.readLine(&v)
	p := h.process()
	v.private, v.descriptors, v.children = p.mebibytes("RssAnon"), p.descriptors(), len(p.children())
	return v, err
}

// vitalsAtRest waits until the idle threads are released and the counts stand still.
func (h *host) vitalsAtRest(ctx context.Context) (now vitals, err error) {
	sleep(ctx, settling)
	err = until(ctx, idleRelease, func(context.Context) error {
		before := now
		now, err = h.vitals()
		still := now.Goroutines == before.Goroutines && now.descriptors == before.descriptors && now.children == before.children
		return expect(err, still, "the server does not come to rest")
	})
	return now, err
}

// codexChildren leaves out the shells that watch them.
func (h *host) codexChildren() (codex []process) {
	for _, child := range h.process().children() {
		if strings.HasPrefix(child.status("Name"), "codex") {
			codex = append(codex, child)
		}
	}
	return codex
}

// compare gives a row for each measure, and a violation for each that grew.
// Caches fill under load, so memory has some room.
func (before vitals) compare(after vitals) (rows [][]string, violations []string) {
	for _, m := range []struct {
		name                string
		before, after, room float64
	}{
		{"Live heap, MiB", before.Heap, after.Heap, 2},
		{"Private resident memory, MiB", before.private, after.private, before.private / 2},
		{"Goroutines", float64(before.Goroutines), float64(after.Goroutines), 0},
		{"Descriptors", float64(before.descriptors), float64(after.descriptors), 0},
		{"Child processes", float64(before.children), float64(after.children), 0},
	} {
		met := m.after <= m.before+m.room
		rows = append(rows, []string{m.name, fmt.Sprintf("%.3g", m.before), fmt.Sprintf("%.3g", m.after), fmt.Sprintf("%.3g", m.before+m.room), verdict(met)})
		if !met {
			violations = append(violations, fmt.Sprintf("%s went from %.3g to %.3g", m.name, m.before, m.after))
		}
	}
	return rows, violations
}
