package check

import (
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/model"
)

// The invariants of joining a turn of Codex's daemon.
const (
	// JoinsOnlyWhatRuns: joining loads no thread, and writes only what its verb is for.
	JoinsOnlyWhatRuns Invariant = "JoinsOnlyWhatRuns"
	// AnswersAsShown: only the request that the caller named is answered, and only its turn stopped.
	AnswersAsShown Invariant = "AnswersAsShown"
	// OneAnswerWins: an answer is confirmed only if Codex took it, and of a refusal only if not.
	OneAnswerWins Invariant = "OneAnswerWins"
)

// daemonScene is the scene of searchDaemon, whose counterexamples [Replay] does not run.
const daemonScene = "daemon"

// searchDaemon visits every interleaving of two operations that join a thread
// of Codex's daemon, with the terminal that runs it, under a budget of faults.
// That world shares only the store's holds with the one of [Search].
func searchDaemon(faults int) Report {
	var menu []model.Request
	for _, turn := range []string{"", ordinal(1)} {
		r := model.Request{Admin: true, Supervision: true, Route: routes.value(supervisionRoute), Thread: source.String(), Turn: turn, Message: ordinal(1)}
		for _, r.Verb = range []model.Verb{model.Join, model.Answer, model.Halt} {
			menu = append(menu, r)
		}
	}
	for _, r := range menu[:3] {
		forbidden, off, boxed := r, r, r
		forbidden.Admin, off.Supervision, boxed.Sandboxed = false, false, true
		menu = append(menu, forbidden, off, boxed)
	}
	x := daemonSearch{machine: newMachine()}
	for i, first := range menu {
		for _, second := range menu[i:] {
			if x.Violation != nil {
				return x.Report
			}
			x.Planned++
			x.explore([2]model.Request{first, second}, faults)
		}
	}
	return x.Report
}

// ordinal names a turn or a request.
func ordinal(n int) string { return message(n).String() }

// daemon is the thread in the daemon, and its hold in the store.
type daemon struct {
	loaded, running, goal bool
	// turn and request count from 1. waiting means that the request has no answer yet.
	turn, request int
	waiting       bool
	// silent means that nothing shows what became of a request, as with a question.
	silent   bool
	hold     model.Claim
	faults   int
	visitors [2]visitor
}

// visitor is what the driver and the invariants keep of an operation.
type visitor struct {
	at                    position
	begun, alive, revoked bool
	// turn is the one that it saw running, and offered means that FindRunning has named it.
	turn                int
	offered, subscribed bool
	// found is the request that it saw waiting.
	found int
	// won means that Codex took its reply, and outrun that the terminal's came first.
	replied, won, outrun bool
}

// daemonWorld is a daemon, and the last move of the way to it.
type daemonWorld struct {
	daemon
	last *daemonMove
}

type daemonMove struct {
	name   string
	before *daemonMove
}

func (m *daemonMove) String() string {
	if m == nil {
		return ""
	}
	return m.before.String() + m.name + "\n"
}

type daemonSearch struct {
	Report
	*machine
	requests [2]model.Request
}

func (x *daemonSearch) explore(requests [2]model.Request, faults int) {
	x.requests = requests
	queue := []daemonWorld{{daemon: daemon{loaded: true, running: true, goal: true, turn: 1, request: 1, waiting: true, faults: faults}}}
	queue = append(queue, queue[0])
	queue[1].silent = true
	for seen := map[daemon]bool{}; len(queue) > 0 && x.Violation == nil; queue = queue[1:] {
		x.successors(queue[0], func(next daemonWorld) {
			if x.Moves++; !seen[next.daemon] {
				seen[next.daemon], queue = true, append(queue, next)
				x.States++
			}
		})
	}
	x.Cases++
}

func (x *daemonSearch) successors(from daemonWorld, visit func(daemonWorld)) {
	move := func(possible bool, cost int, name string, change func(*daemonWorld)) {
		if w := from; possible && w.faults >= cost {
			w.faults, w.last = w.faults-cost, &daemonMove{name, w.last}
			change(&w)
			visit(w)
		}
	}
	d := from.daemon
	subscribed := slices.ContainsFunc(d.visitors[:], func(v visitor) bool { return v.alive && v.subscribed })
	move(d.waiting, 0, "the terminal answers", func(w *daemonWorld) {
		w.waiting = false
		for i := range w.visitors {
			w.visitors[i].outrun = w.visitors[i].outrun || w.visitors[i].found == w.request
		}
	})
	move(d.running && !d.waiting && d.request < 2, 0, "Codex asks again", func(w *daemonWorld) { w.request, w.waiting = w.request+1, true })
	move(d.running && !d.waiting, 0, "the turn ends", func(w *daemonWorld) { w.running = false })
	move(d.loaded && !d.running && d.turn < 2, 0, "the next turn begins", func(w *daemonWorld) { w.turn, w.running = w.turn+1, true })
	move(d.loaded && !d.running && !subscribed, 0, "the daemon unloads the thread", func(w *daemonWorld) { w.loaded = false })

	for i, v := range d.visitors {
		name, e := string(x.requests[i].Verb)+" "+strconv.Itoa(i), x.stops[v.at]
		move(!v.begun, 0, name+" begins", func(w *daemonWorld) {
			request := x.requests[i]
			request.Owner, w.visitors[i] = strconv.Itoa(i), visitor{begun: true, alive: true}
			w.visitors[i].at = x.locate(model.Begin(request))
			x.judge(w, i)
		})
		if !v.alive {
			continue
		}
		move(true, 1, name+" is killed", func(w *daemonWorld) { w.end(i) })
		move(!v.revoked, 1, name+" is revoked", func(w *daemonWorld) { w.visitors[i].revoked = true })
		faults := []fault{noFault, failed}
		if slices.Contains(joinWrites, e.Kind) {
			faults = append([]fault{noFault}, writeFaults...)
		} else if e.Kind == model.FindRunning || e.Kind == model.Retire {
			faults = faults[:1]
		}
		for _, f := range faults {
			move(true, min(int(f), 1), name+" "+string(e.Kind)+" "+faultNames.value(f), func(w *daemonWorld) {
				next := x.locate(e.op.Step(x.perform(w, i, f)))
				w.visitors[i].at = next
				x.judge(w, i)
			})
		}
	}
}

var joinWrites = []model.Kind{model.Rejoin, model.ReplyJoined, model.InterruptJoined, model.PauseGoal}

func (w *daemonWorld) end(i int) { w.visitors[i] = visitor{begun: true} }

func (x *daemonSearch) require(w *daemonWorld, holds bool, invariant Invariant, otherwise string) {
	if !holds && x.Violation == nil {
		x.Violation = &Violation{Invariant: invariant, What: otherwise}
		x.Violation.Transcript = w.last.String() + x.Violation.Error() + "\n"
	}
}

func (x *daemonSearch) judge(w *daemonWorld, i int) {
	e := x.stops[w.visitors[i].at]
	if e.Kind != model.Done {
		return
	}
	switch v, reason := w.visitors[i], e.op.Verdict().Reason; {
	case x.requests[i].Verb == model.Answer && reason == "":
		x.require(w, v.won || e.op.Verdict().Unconfirmed, OneAnswerWins, "an answer that Codex did not take is confirmed")
		x.require(w, v.won || v.outrun, OneAnswerWins, "two of our own answers are told of success")
	case x.requests[i].Verb == model.Answer && reason != model.Uncertain:
		x.require(w, !v.won, OneAnswerWins, "an answer that Codex took is told of a failure")
	case x.requests[i].Verb == model.Halt && reason == "":
		x.require(w, !w.running || w.turn != v.turn, StopStops, "a turn runs on after it was stopped")
	}
	w.end(i)
}

// perform does what the driver and Codex would.
func (x *daemonSearch) perform(w *daemonWorld, i int, f fault) model.Result {
	v, e, request := &w.visitors[i], x.stops[w.visitors[i].at], x.requests[i]
	if slices.Contains(joinWrites, e.Kind) {
		return x.write(w, i, f)
	}
	if f == failed {
		return model.Result{Outcome: model.Refused, Err: errFault}
	}
	switch e.Kind {
	case model.Transact:
		return model.Result{Ledger: holdLedger{d: &w.daemon}}
	case model.Visit:
		x.require(w, request.Admin && request.Supervision && !request.Sandboxed, AuthorityFirst, "the daemon is reached for a caller who may not join")
		if !w.running {
			return model.Result{}
		}
		v.turn = w.turn
		return model.Result{Turn: ordinal(w.turn)}
	case model.FindRunning:
		if !v.offered {
			v.offered = true
			return model.Result{Thread: request.Thread, Turn: ordinal(v.turn)}
		}
	case model.FindRequest:
		if v.subscribed && w.waiting && ordinal(w.request) == request.Message {
			v.found = w.request
		}
		return model.Result{Found: v.found != 0}
	case model.AwaitSettled:
		// Another answer of ours may be the same, and then leaves no trace.
		return model.Result{Found: !v.outrun || w.silent, Blind: w.silent}
	case model.ReadGoal:
		return model.Result{Found: w.goal}
	case model.Pause, model.Retire, model.Listen:
	default:
		x.require(w, false, JoinsOnlyWhatRuns, "joining takes the effect "+string(e.Kind))
	}
	return model.Result{}
}

func (x *daemonSearch) write(w *daemonWorld, i int, f fault) model.Result {
	v, e, request := &w.visitors[i], x.stops[w.visitors[i].at], x.requests[i]
	if v.revoked && e.Fenced || f == notSent {
		return model.Result{Outcome: model.NotSent, Err: errFault}
	}
	x.require(w, !v.revoked, FencedWrites, "a revoked caller writes to another client's thread")
	x.require(w, v.turn != 0, JoinsOnlyWhatRuns, "a thread that was not seen running is written to")
	x.require(w, request.Turn == "" || request.Turn == ordinal(v.turn), AnswersAsShown, "another turn than the named one is touched")
	switch e.Kind {
	case model.ReplyJoined:
		x.require(w, request.Verb == model.Answer && v.found != 0, AnswersAsShown, "a request is answered that nobody named")
		x.require(w, !v.replied, NoReplay, "an answer is sent twice")
		v.replied = true
	case model.InterruptJoined, model.PauseGoal:
		x.require(w, request.Verb == model.Halt, JoinsOnlyWhatRuns, "a turn is stopped that nobody asked to stop")
	}
	if f == refused || e.Kind == model.Rejoin && !w.loaded {
		return model.Result{Outcome: model.Refused, Err: errFault}
	}
	switch {
	case f == uncertain:
	case e.Kind == model.Rejoin:
		v.subscribed = true
	case e.Kind == model.PauseGoal:
		w.goal = false
	case e.Kind == model.ReplyJoined && w.waiting && w.request == v.found:
		w.waiting, v.won = false, true
	case e.Kind == model.InterruptJoined && e.Turn == ordinal(w.turn):
		for j := range w.visitors {
			w.visitors[j].outrun = w.visitors[j].outrun || w.waiting && w.visitors[j].found == w.request
		}
		w.running, w.waiting = false, false
	}
	if f != noFault {
		return model.Result{Outcome: model.Uncertain, Err: errFault}
	}
	return model.Result{}
}

// holdLedger is a store with no Chat. Joining has no use for the rest of a Ledger, which is nil.
type holdLedger struct {
	model.Ledger
	d *daemon
}

func (holdLedger) Users(model.Place) []model.Chat            { return nil }
func (l holdLedger) Hold(model.Place) model.Claim            { return l.d.hold }
func (l holdLedger) PutHold(_ model.Place, hold model.Claim) { l.d.hold = hold }

func (l holdLedger) Alive(owner string) bool {
	i, err := strconv.Atoi(owner)
	return err == nil && l.d.visitors[i].alive
}
