package gateway

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// tally counts what has happened since the Gateway opened, by Prometheus labels.
type tally struct {
	mu                      sync.Mutex
	calls, seconds, refused map[string]float64
}

func newTally() *tally {
	return &tally{calls: map[string]float64{}, seconds: map[string]float64{}, refused: map[string]float64{}}
}

// call takes a method of the table. An outcome can come from a node, so the
// kinds of them are bounded here.
func (t *tally) call(method, outcome string, took time.Duration) {
	const maxSeries = 2000
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.calls) >= maxSeries || !declarable.MatchString(outcome) {
		outcome = "other"
	}
	labels := `{method="` + method + `",outcome="` + outcome + `"}`
	t.calls[labels]++
	t.seconds[labels] += took.Seconds()
}

func (t *tally) refusal(code string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refused[`{code="`+code+`"}`]++
}

// exposition is Prometheus's text format. Its client library would add a tenth
// to the start of every command, for these few lines.
type exposition struct{ bytes.Buffer }

func (e *exposition) family(name, kind, help string, series map[string]float64) {
	fmt.Fprintf(e, "# HELP codexsup_%s %s\n# TYPE codexsup_%[1]s %[3]s\n", name, help, kind)
	for _, labels := range slices.Sorted(maps.Keys(series)) {
		fmt.Fprintf(e, "codexsup_%s%s %g\n", name, labels, series[labels])
	}
}

func (e *exposition) gauge(name, help string, value int64) {
	e.family(name, "gauge", help, map[string]float64{"": float64(value)})
}

func (s *server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	token := s.bearer(r)
	if token == nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "send a token with read scope as `Authorization: Bearer TOKEN`", http.StatusUnauthorized)
		return
	}
	if err := token.caller.Require(codexsup.ScopeRead); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	var e exposition
	s.tally.mu.Lock()
	e.family("calls_total", "counter", "Calls of the Gateway's methods.", s.tally.calls)
	e.family("call_seconds_total", "counter", "Time spent in those calls.", s.tally.seconds)
	e.family("connections_refused_total", "counter", "Connections that were not let in.", s.tally.refused)
	s.tally.mu.Unlock()

	nodes := map[string]float64{}
	for _, state := range []string{"connected", "silent", "offline", "waiting", "rejected"} {
		nodes[`{state="`+state+`"}`] = 0
	}
	s.mu.Lock()
	for _, node := range s.statuses() {
		nodes[`{state="`+node.Link()+`"}`]++
	}
	e.gauge("operators", "Connected operators.", int64(len(s.operators)))
	s.mu.Unlock()
	e.family("nodes", "gauge", "Nodes, by the state of their link.", nodes)

	if chats, err := s.owner.As(token.caller).Chats(r.Context()); err == nil {
		e.gauge("chats", "Chats in the store.", int64(len(chats)))
		e.gauge("chats_busy", "Chats that are running a turn.", int64(len(slices.DeleteFunc(chats, func(c codexsup.Chat) bool { return !c.Busy }))))
	}
	e.gauge("heap_live_bytes", "Memory in use after the last collection.", int64(runtimeBytes("/gc/heap/live")))
	heap := runtimeBytes("/memory/classes/heap/objects") + runtimeBytes("/memory/classes/heap/unused") + runtimeBytes("/memory/classes/heap/free")
	stacks := runtimeBytes("/memory/classes/heap/stacks")
	e.family("memory_bytes", "gauge", "Memory that Go holds, by its use. SQLite's is apart from it.", map[string]float64{
		`{use="heap"}`: heap, `{use="stacks"}`: stacks,
		`{use="runtime"}`: runtimeBytes("/memory/classes/total") - runtimeBytes("/memory/classes/heap/released") - heap - stacks,
	})
	e.gauge("goroutines", "Goroutines of the process.", int64(runtime.NumGoroutine()))
	e.gauge("start_time_seconds", "When the Gateway opened, in Unix time.", s.opened.Unix())
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = e.WriteTo(w) // there is nobody left to tell
}

func runtimeBytes(name string) float64 {
	sample := []metrics.Sample{{Name: name + ":bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}
