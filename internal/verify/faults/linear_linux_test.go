package faults

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sys/unix"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// clientJob is a few clients that go through the same sources in the same
// order, so that they meet on each.
type clientJob struct {
	Seed    uint64
	First   int
	Clients int
	Sources []string
	// Keys maps each source to the key that its Chat has whenever it exists.
	Keys map[string]string
}

// rounds gives each source in turn the verbs that a client picks from at each step.
var rounds = [][][]string{
	{{"continue"}, {"send", "archive"}, {"send"}, {"send", "archive", "abandon"}},
	{{"continue", "archive"}, {"continue", "archive", "abandon"}, {"continue", "send"}, {"archive"}},
	{{"continue"}, {"send", "abandon", "archive"}, {"continue", "archive"}, {"send"}},
}

type record struct {
	Client       int
	Call         call
	Answer       answer
	Began, Ended int64
}

// now is one clock for every process of the machine.
func now() int64 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t)
	return t.Nano()
}

func (j *clientJob) work() error {
	ctx := context.Background()
	// Hosts take turns on a thread only if each lets go of it.
	sup, err := openOn(ctx, os.Getenv(storeVariable), codexsup.Options{IdleRelease: time.Millisecond})
	if err != nil {
		return err
	}
	encoded, err := jsonx.Marshal(j.play(ctx, func() codexsup.Service { return sup }))
	if err != nil {
		return err
	}
	fmt.Println(string(encoded))
	return sup.Close()
}

func (j *clientJob) play(ctx context.Context, connect func() codexsup.Service) []record {
	records := make([][]record, j.Clients)
	var clients sync.WaitGroup
	// They begin each source together, or a slow one would soon be alone.
	starts := make([]sync.WaitGroup, len(j.Sources))
	for n := range starts {
		starts[n].Add(j.Clients)
	}
	for i := range j.Clients {
		client, service := j.First+i, connect()
		random := rand.New(rand.NewPCG(j.Seed, uint64(client)))
		clients.Go(func() {
			for n, source := range j.Sources {
				starts[n].Done()
				starts[n].Wait()
				for _, verbs := range rounds[n%len(rounds)] {
					c := call{Verb: verbs[random.IntN(len(verbs))], Source: source}
					if c.Verb == "send" {
						c.Key = fmt.Sprint("k", random.IntN(8))
					}
					// As a real client would, it repeats a Send under its key until it knows.
					for tries := 0; ; tries++ {
						r := record{Client: client, Call: c, Began: now()}
						r.Answer, r.Ended = j.perform(ctx, service, c), now()
						records[i] = append(records[i], r)
						if c.Verb != "send" || !r.Answer.busy() && !r.Answer.open() || tries == 100 {
							break
						}
						time.Sleep(time.Duration(random.IntN(100*(tries+1))) * time.Millisecond)
					}
				}
			}
		})
	}
	clients.Wait()
	return slices.Concat(records...)
}

func (j *clientJob) perform(ctx context.Context, service codexsup.Service, c call) (a answer) {
	ref, key := codexsup.Ref{ThreadID: c.Source}, j.Keys[c.Source]
	var err error
	switch c.Verb {
	case "continue":
		var chat codexsup.Chat
		if chat, err = service.Continue(ctx, ref); err == nil && chat.Key != key {
			a.Code = "a second Chat"
		}
	case "archive":
		_, err = service.Archive(ctx, ref, confirmed)
	case "abandon":
		err = service.Abandon(ctx, key)
	case "send":
		var result codexsup.Result
		if result, err = converse(ctx, service, key, codexsup.Input{Text: c.Key, IdempotencyKey: c.Key}); result.Status == codexsup.Interrupted {
			a.Code = "cut short"
		}
		a.Seen = strings.ReplaceAll(result.Text, ",", " ")
	}
	if err != nil {
		return answer{Code: string(codexsup.AsError(err).Code)}
	}
	return a
}

// newJob makes the sources, and has the model answer with the keys that it sees.
func (w *world) newJob(seed uint64) clientJob {
	w.home.Model.Script(func(r codextest.Request) codextest.Reply {
		keys := slices.DeleteFunc(r.Texts("user"), func(text string) bool { return len(text) != 2 })
		return codextest.Stream(strings.Join(keys, ",") + ",")
	})
	j := clientJob{Seed: seed, Clients: 4, Keys: map[string]string{}}
	sources := 3
	if long {
		sources = 24
	}
	for range sources {
		j.Sources = append(j.Sources, w.home.Add(codextest.Thread{}).ID)
	}
	// A key follows from its source, so a Supervisor on another store can tell it.
	opts := w.options()
	opts.StateDir = w.t.TempDir()
	scout := w.open(opts)
	for _, source := range j.Sources {
		chat, err := scout.Continue(w.ctx, codexsup.Ref{ThreadID: source})
		w.ok(err)
		j.Keys[source] = chat.Key
	}
	w.ok(scout.Close())
	return j
}

func history(records []record) (operations []porcupine.Operation) {
	for _, r := range records {
		if r.Answer.open() {
			r.Ended = math.MaxInt64
		}
		operations = append(operations, porcupine.Operation{ClientId: r.Client, Input: r.Call, Output: r.Answer, Call: r.Began, Return: r.Ended})
	}
	return operations
}

func (w *world) checkLinearizable(records []record) {
	w.t.Helper()
	tally := map[string]int{}
	for _, r := range records {
		tally[strings.TrimSpace(r.Call.Verb+" "+r.Answer.Code)]++
	}
	for _, outcome := range slices.Sorted(maps.Keys(tally)) {
		w.t.Logf("%5d %s", tally[outcome], outcome)
	}
	if tally["send"]+tally["send cut short"] == 0 {
		w.t.Fatal("no Chat ran a turn, so the history shows nothing")
	}
	result, info := porcupine.CheckOperationsVerbose(specification, history(records), 0)
	if result == porcupine.Ok {
		return
	}
	page, err := os.CreateTemp("", "codexsup-history-*.html")
	w.ok(err)
	defer page.Close()
	w.ok(porcupine.Visualize(specification, info, page))
	for _, part := range specification.Partition(history(records)) {
		if !porcupine.CheckOperations(specification, part) {
			for _, op := range untilWrong(part) {
				w.t.Logf("client %d, %d to %d: %v → %v", op.ClientId, op.Call, op.Return, op.Input, op.Output)
			}
			break
		}
	}
	w.t.Fatalf("the history is not linearizable, from the last answer above; see %s", page.Name())
}

// untilWrong ends with the first answer that no order explains, after all the calls
// that had begun by then. One that was still running may have had any effect.
func untilWrong(calls []porcupine.Operation) []porcupine.Operation {
	slices.SortFunc(calls, func(a, b porcupine.Operation) int { return cmp.Compare(a.Return, b.Return) })
	for n, last := range calls {
		known := slices.Clone(calls[:n])
		for _, running := range calls[n+1:] {
			if running.Output = (answer{Code: "uncertain"}); running.Call <= last.Return {
				known = append(known, running)
			}
		}
		if known = append(known, last); !porcupine.CheckOperations(specification, known) {
			return known
		}
	}
	return calls
}

func TestClientsOfOneSupervisorAreLinearizable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	j, sup := w.newJob(1), w.open(w.options())
	w.checkLinearizable(j.play(w.ctx, func() codexsup.Service { return sup }))
}

func TestClientsAreLinearizableWhenRepliesAreLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	j, proxy := w.newJob(2), w.home.NewProxy(t, "-c", "thread_unload_delay_secs=0")
	for round := range len(j.Sources)/3 + 1 {
		for i, method := range []string{"thread/archive", "thread/inject_items", "turn/start"} {
			fault := []codextest.Fault{codextest.CutBeforeReply, codextest.CutBeforeRequest}[round%2]
			proxy.Add(codextest.Rule{Method: method, Nth: 1 + i + 3*(i+1)*round, Fault: fault})
		}
	}
	opts := w.options()
	opts.AppServer = func(o *appserver.Options) { o.Connect = proxy.Connect }
	sup := w.open(opts)
	w.checkLinearizable(j.play(w.ctx, func() codexsup.Service { return sup }))
}

func TestClientsOfTheGatewayAreLinearizable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	j := w.newJob(4)
	gate, err := gateway.Open(gateway.Options{StateDir: w.state})
	w.ok(err)
	opts := w.options()
	opts.Resident = true
	server := httptest.NewServer(gate.Handler(w.open(opts)))
	defer server.Close()
	defer gate.Close()
	w.checkLinearizable(j.play(w.ctx, func() codexsup.Service {
		client, err := gateway.Dial(w.ctx, gateway.DialOptions{URL: server.URL, Token: gate.Token()})
		w.ok(err)
		t.Cleanup(func() { _ = client.Close() })
		return client
	}))
}

func TestProcessesOnOneStoreAreLinearizable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	j := w.newJob(3)
	records := make([][]record, 3)
	var hosts sync.WaitGroup
	for i := range records {
		j.First, j.Clients = i, 1
		cmd := w.worker(job{Client: &j})
		hosts.Go(func() {
			out, err := cmd.Output()
			if err == nil {
				err = jsonx.Unmarshal(out, &records[i])
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	hosts.Wait()
	w.checkLinearizable(slices.Concat(records...))
	w.noCodexIsLeft()
}

func TestSpecificationRefusesWhatMustNotHappen(t *testing.T) {
	type step struct {
		verb, key string
		answer
	}
	for name, steps := range map[string][]step{
		"a pending branch's source is archived": {{verb: "continue"}, {verb: "archive"}},
		"an archived source is continued":       {{verb: "archive"}, {verb: "continue"}},
		"a turn runs twice":                     {{verb: "continue"}, {"send", "k1", answer{Seen: "k1 "}}, {"send", "k1", answer{Seen: "k1 k1 "}}},
		"a turn is lost":                        {{verb: "continue"}, {"send", "k1", answer{Seen: "k1 "}}, {"send", "k2", answer{Seen: "k2 "}}},
		"an uncertain turn runs twice":          {{verb: "continue"}, {"send", "k1", answer{Code: "uncertain"}}, {"send", "k1", answer{Seen: "k1 k1 "}}},
		"a bound Chat is abandoned":             {{verb: "continue"}, {"send", "k1", answer{Seen: "k1 "}}, {verb: "abandon"}},
	} {
		var records []record
		for i, s := range steps {
			records = append(records, record{Call: call{Verb: s.verb, Key: s.key}, Answer: s.answer, Began: int64(2 * i), Ended: int64(2*i + 1)})
		}
		if !porcupine.CheckOperations(specification, history(records[:len(records)-1])) || porcupine.CheckOperations(specification, history(records)) {
			t.Errorf("%s, and that last step is not what is refused", name)
		}
		later := record{Call: call{Verb: "archive"}, Began: 100, Ended: 101}
		if told := untilWrong(history(append(records, later))); len(told) != len(steps) {
			t.Errorf("%s, and a failure would end at step %d", name, len(told))
		}
	}
}
