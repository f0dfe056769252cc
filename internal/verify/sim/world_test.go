package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/internal/verify/memstore"
)

// world is two hosts on one store, Codex home and node. Between steps every
// goroutine is blocked, so the choices alone decide what happens.
type world struct {
	// choose gives a number below n.
	choose func(n int) int
	fail   func(format string, args ...any)
	trace  []string

	home    *Home
	store   *memstore.Store
	node    *node
	hosts   [2]*host
	sources []string
	// terminal is the thread that a terminal runs in the shared App Server. Without
	// one, each host has Codex processes of its own.
	terminal string
	// local is the host by which the store knows the home.
	local  string
	policy atomic.Int64
	count  int
	// broken is a violation that was seen off the simulation's own goroutine.
	broken atomic.Pointer[string]
	// paused says that an operation may be asleep, which no call has to wait for.
	paused bool

	clients sync.WaitGroup
	busy    atomic.Int64
	mu      sync.Mutex
	gates   []*gate
	// chats are the keys that clients have been given, and sends what they sent.
	chats   []string
	sends   []*send
	revokes []func()
	// sifted is the store's revision and the number of chats when the closed ones were last dropped.
	sifted [2]int64
	// late marks the sources whose archive outlived the operation that sent it.
	late map[string]bool
	// inspected is the source that each operation has found fit for a branch.
	inspected map[string]string
	people
}

func newWorld(dir string, choose func(int) int, fail func(string, ...any)) *world {
	w := &world{
		choose: choose, home: NewHome(dir), store: memstore.New(), node: &node{ran: map[string]int{}},
		late: map[string]bool{}, inspected: map[string]string{}, people: newPeople(),
	}
	w.fail = func(format string, args ...any) {
		fail("%s\n\n%s", fmt.Sprintf(format, args...), strings.Join(w.trace, "\n"))
	}
	w.home.OnWrite, w.home.OnTurn, w.home.OnAnswer = w.checkWrite, w.checkSandbox, w.checkAnswer
	if w.choose(2) == 1 {
		w.terminal = w.home.Add(dir, "terminal")
	}
	w.sources = []string{w.home.Add(dir, "source a1", "source a2"), w.home.Add(dir, "source b1")}
	w.hosts = [2]*host{w.newHost(), w.newHost()}
	return w
}

func (w *world) next() int {
	w.count++
	return w.count
}

func (w *world) note(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trace = append(w.trace, fmt.Sprintf(format, args...))
}

func pick[T any](w *world, list []T) T { return list[w.choose(len(list))] }

// rest lets everything run until it blocks. The odd pause keeps the timers of
// different steps from falling due together.
func rest() {
	time.Sleep(time.Millisecond + time.Microsecond)
	synctest.Wait()
}

// progress lists the steps that can be taken now. With faults, each may go wrong.
func (w *world) progress(faults bool) (steps []func()) {
	fate := func() Fate {
		if !faults || w.choose(12) < 11 {
			return Served
		}
		return pick(w, []Fate{Refused, Overloaded, RequestLost, ReplyLost})
	}
	// An operation that a timer begins is ordered after us by this lock alone.
	w.mu.Lock()
	defer w.mu.Unlock()
	w.gates = slices.DeleteFunc(w.gates, func(g *gate) bool { return g.host.isDead() })
	slices.SortFunc(w.gates, func(a, b *gate) int { return cmp.Compare(a.op, b.op) })
	for i, g := range w.gates {
		steps = append(steps, func() {
			failing := g.kind == "transact" && faults && w.choose(40) == 39
			w.note("%s %s: %s %s, failing: %t", g.host.name, g.op, g.verb, g.kind, failing)
			w.checkEffect(g)
			g.host.failCommit.Store(failing)
			w.paused = w.paused || g.kind == "pause"
			w.mu.Lock()
			w.gates = slices.Delete(w.gates, i, i+1)
			w.mu.Unlock()
			close(g.open)
		})
	}
	for _, s := range w.home.Servers() {
		steps = append(steps, w.stepsOf(s, faults, fate)...)
	}
	if len(w.node.waiting) > 0 {
		steps = append(steps, func() {
			f := fate()
			w.note("node: %s", f)
			w.node.serve(f)
		})
	}
	return steps
}

// stepsOf lists what a Codex process can do now, and what can be done about its requests.
func (w *world) stepsOf(s *Server, faults bool, fate func() Fate) (steps []func()) {
	step := func(what string, do func()) {
		steps = append(steps, func() {
			w.note("%s %s", s.Name, what)
			do()
		})
	}
	backlog := s.Backlog()
	for _, write := range backlog.Writes {
		steps = append(steps, func() {
			f := fate()
			switch {
			case write.Method == "":
				f = Served
			case s.Shared && time.Since(write.Sent) >= time.Minute:
				f = RequestLost // The protocol takes a shared server to do a write promptly, or never.
			}
			w.note("%s: %s %s", s.Name, cmp.Or(write.Method, "an answer"), f)
			if write.Serve(write.Index, f); f == Overloaded {
				time.Sleep(time.Second) // past the client's jittered pause
			}
		})
	}
	for _, t := range backlog.Turns {
		step("advances a turn", func() { s.Advance(t) })
	}
	for _, t := range backlog.Idle {
		step("unloads a thread", func() { s.Unload(t) })
	}
	if backlog.Closed {
		step("exits", s.Exit)
	}
	for _, ask := range backlog.Asks {
		if faults && w.answering.Load() < 2 {
			step("has a request that a person sees to", func() { w.seeTo(ask) })
		}
		// The terminal is the most trouble just as an answer of ours is on its way.
		if faults && ask.Thread.ID == w.terminal && slices.ContainsFunc(backlog.Writes, func(write Write) bool { return write.Method == "" }) {
			steps = append(steps, func() { w.answerAtTerminal(ask) })
		}
	}
	return steps
}

func (w *world) wait(d time.Duration) {
	w.note("%v pass", d)
	time.Sleep(d)
}

// disturb is trouble that no operation asked for.
func (w *world) disturb() {
	switch servers := w.home.Servers(); w.choose(7) {
	case 0:
		w.wait(pick(w, []time.Duration{20 * time.Millisecond, 4 * time.Second, 61 * time.Second, 4 * time.Minute}))
	case 1:
		i := w.choose(2)
		w.note("%s crashes", w.hosts[i].name)
		w.hosts[i].crash()
		w.hosts[i] = w.newHost()
	case 2:
		if len(servers) > 0 {
			s := pick(w, servers)
			w.note("%s is killed", s.Name)
			s.Kill(w.choose(2) == 0)
		}
	case 3:
		w.note("the policy changes")
		w.policy.Add(1)
	case 4:
		if len(w.revokes) > 0 {
			w.note("the newest caller is revoked")
			w.revokes[len(w.revokes)-1]()
		}
	case 5:
		if len(w.chats) > 0 {
			if chat, found := w.record(pick(w, w.chats)); found {
				w.note("another client writes")
				w.home.RunElsewhere(chat.Thread, fmt.Sprint("foreign ", w.next()))
			}
		}
	case 6:
		h := pick(w, w.hosts[:])
		w.note("%s is reconfigured", h.name)
		h.reconfigure()
	}
}

// play takes that many steps, with up to three calls under way.
func (w *world) play(steps int) {
	for range steps {
		progress, roll := w.progress(true), w.choose(40)
		switch {
		case roll == 39:
			w.disturb()
		case w.busy.Load() == 0, w.busy.Load()-w.answering.Load() < 3 && roll >= 35:
			w.call()
		case len(progress) > 0:
			pick(w, progress)()
		default:
			w.wait(4 * time.Second)
		}
		rest()
		w.forgetClosed()
	}
}

// settle runs without faults until no call is under way and nothing is left to do.
func (w *world) settle() {
	for round := 0; ; round++ {
		rest()
		w.forgetClosed()
		switch steps := w.progress(false); {
		case round > 20_000:
			w.fail("a call never returns")
		case len(steps) > 0:
			// The last ones let the dead exit before anybody waits for them.
			steps[len(steps)-1-round%len(steps)]()
		case w.answerWhatWaits():
		case w.busy.Load() > 0, w.paused:
			w.paused = false
			w.wait(4 * time.Second)
		default:
			return
		}
	}
}

// close ends every goroutine, also after a failure, as the bubble demands.
func (w *world) close() {
	for _, h := range w.hosts {
		h.crash()
	}
	w.clients.Wait()
	for _, s := range w.home.Servers() {
		s.Kill(false)
	}
}
