package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// world is a state and the means to move it on.
type world struct {
	state
	*machine
	// violation is the first invariant that was broken.
	violation *Violation
	// verdict is that of the operation that ended last.
	verdict model.Verdict
	// transcript is nil unless the moves are being written down.
	transcript *strings.Builder
	diagram    Diagram
}

func newWorld() *world {
	return &world{state: initialState(), machine: newMachine(), diagram: Diagram{}}
}

func (w *world) pending(slot uint8) *stop { return w.stops[w.at[slot]] }

// begin starts an operation and runs its first transaction, before which it
// has touched nothing.
func (w *world) begin(slot uint8, r request) {
	if r.thread == newest {
		for r.thread = firstEphemeral - 1; r.thread == remote || w.threads[r.thread].kind == unused; {
			r.thread--
		}
	}
	switch verbs.value(r.verb) {
	case model.Relay, model.Exec, model.Steer:
		r.message = w.foreignMessage()
	case model.Adopt:
		r.message = cmp.Or(w.chats[r.chat].attending, w.chats[r.chat].flight)
	case model.Attend:
		r.thread = cmp.Or(r.thread, w.chats[r.chat].thread)
	case model.Discard:
		r.maker = w.threads[r.thread].duplicator
	}
	owner := ownerID(1 + slot + slots*w.begun[slot])
	w.begun[slot]++
	w.ops[slot] = operation{request: r, owner: owner}
	w.at[slot] = w.locate(model.Begin(r.expand(owner)))
	if w.pending(slot).Kind == model.Done {
		w.finish(slot)
	} else {
		w.step(slot, noFault)
	}
}

// step performs an operation's effect as the production driver would.
func (w *world) step(slot uint8, f fault) {
	op, e := &w.ops[slot], w.pending(slot)
	if e.Kind == model.Transact && f == noFault {
		before := w.chats
		w.at[slot] = w.locate(e.op.Step(model.Result{Ledger: ledger{w, op}}))
		w.narrateCommit(slot, &before)
		w.auditCommit(op, &before)
	} else {
		var r reply
		switch {
		case e.write != 0:
			r = w.write(slot, f)
		case f == failed && e.Kind == model.AwaitTurn && e.thread == remote:
			r = reply{outcome: model.Uncertain}
		case f == failed:
			r = refusal
		default:
			r = w.read(op, e, f)
		}
		op.excused = op.excused || op.stopped && r.outcome != model.Accepted
		if op.child != 0 && (e.Kind == model.Transact || r.outcome == model.Uncertain) {
			w.strand(op)
		}
		w.narrateEffect(slot, e, r)
		w.at[slot] = w.follow(w.at[slot], r)
	}
	// FindLoaded looks only at the process's own memory, so nothing comes between.
	for w.pending(slot).Kind == model.FindLoaded {
		w.at[slot] = w.follow(w.at[slot], w.findLoaded(op, w.pending(slot).thread))
	}
	if w.pending(slot).Kind == model.Done {
		w.finish(slot)
	}
}

func (w *world) finish(slot uint8) {
	w.verdict = w.pending(slot).op.Verdict()
	w.narrateVerdict(slot)
	op := &w.ops[slot]
	w.auditVerdict(op)
	next := w.verdict.Next
	if next.Send == "" {
		w.vacate(slot)
		return
	}
	r := request{verb: verbs.id(model.Send), process: op.process, chat: op.chat, message: messageNames.id(next.Send)}
	if !next.Admin {
		r.caveat = notAdmin
	}
	*op = operation{request: r, owner: op.owner}
	w.at[slot] = w.locate(model.Begin(r.expand(op.owner)))
}

// vacate ends an operation's owner, and with it its claims and its lease.
func (w *world) vacate(slot uint8) {
	op := &w.ops[slot]
	if c := &w.chats[op.child]; c.claim.owner == op.owner && w.standing(&c.record) == model.Initializing {
		w.diagram.add(model.Initializing, model.NonReady, "its maker ends")
	}
	w.ops[slot], w.at[slot] = operation{}, 0
}

func (w *world) strand(op *operation) {
	if c := &w.chats[op.child]; c.claim.owner == op.owner {
		c.stranded = true
	}
}

func (w *world) read(op *operation, e *stop, f fault) reply {
	switch {
	case e.Kind == model.Pause:
		return reply{}
	case e.Kind == model.Retire:
		if w.conns[op.lease] == current {
			w.conns[op.lease] = retired
		}
		op.lease, op.turn, op.mustRetire = 0, 0, false
		return reply{}
	case e.thread == remote:
	case e.route != 0:
		w.lease(op)
		op.route = e.route
	case !w.require(op.lease != 0, FencedWrites, "an effect has no connection"), w.conns[op.lease] == severed:
		return refusal
	}

	t, seen := &w.threads[e.thread], w.sight(e.thread, op.lease)
	switch e.Kind {
	case model.Connect:
		return w.connect(op, t)
	case model.AwaitTurn:
		return w.awaitTurn(op, e.thread, f)
	case model.ReadGoal:
		return reply{found: t.goal}
	case model.FindTurn:
		if seen.active {
			return reply{turn: cmp.Or(t.last(t.length), attended)}
		}
		return reply{}
	case model.ListDescendants:
		if e.thread != source {
			return reply{}
		}
		seen = w.sight(spawned, op.lease)
		op.sawBusy, op.leftArchived = seen.active || seen.held, op.leftArchived && seen.archived
		return reply{seen: seen}
	case model.AwaitUnlock:
		return reply{seen: sighting{thread: e.thread, held: w.holder(t) != 0 && w.holder(t) != peer}}
	case model.Inspect, model.AwaitQuiet:
		op.noteQuiet(seen)
		op.sawBusy = op.sawBusy || seen.active || seen.held
		if seen.active && slices.Contains(t.turns[t.finished:t.length], e.send) {
			op.doubted = 0 // a fresh reading shows that an interrupt was not done
			return reply{seen: seen, turn: e.send}
		}
		return reply{seen: seen}
	case model.ReadSource:
		op.read, op.sourcePair = span{e.thread, 0, t.finished}, t.model
		op.observed = t.model // A branch's probe then replaces it.
		return reply{seen: seen, pair: t.model, changed: w.chats[op.chat].length != t.finished}
	}

	before := t.through(e.turn)
	if seen.missing || t.kind == unsaved || e.turn != 0 && before == 0 {
		return refusal
	}
	switch e.Kind {
	case model.ReadMirror:
		op.read = span{e.thread, 0, t.finished}
		if e.turn != 0 {
			op.read.to = before - 1
		}
		return reply{marker: t.last(op.read.to), opener: e.turn}
	case model.ReadTail:
		op.noteQuiet(seen)
		return w.readTail(op, e, before, seen.active, f)
	case model.Observe:
		op.observed = t.model
		if e.turn == 0 {
			return reply{pair: t.model}
		}
		return reply{pair: t.model, parent: e.thread, last: t.last(before - 1), opener: e.turn}
	case model.ReadBack:
		return reply{parent: t.parent, last: t.last(t.length)}
	}
	panic("check: unknown effect " + e.Kind)
}

func (op *operation) noteQuiet(seen sighting) {
	op.sawQuiet = 0
	if !seen.active {
		op.sawQuiet = seen.thread
	}
}

func (w *world) connect(op *operation, t *thread) reply {
	op.policy = w.config[op.process]
	entry := t.table[op.process]
	if entry.conn != 0 && entry.conn != op.lease {
		return reply{policy: op.policy, stale: true, shared: w.shared}
	}
	return reply{policy: op.policy, warm: entry.warm, stirred: entry.stirred, shared: w.shared}
}

// findLoaded offers a turn for interruption once, whatever Codex answers.
func (w *world) findLoaded(op *operation, id threadID) reply {
	t := &w.threads[id]
	switch c := t.table[op.process].conn; {
	case c == 0:
		op.interrupted = false
		return reply{}
	case t.runner == c && !op.interrupted:
		op.interrupted, op.mustInterrupt = true, true
		return reply{thread: id, turn: attended}
	}
	return reply{thread: id}
}

// lettingGo reports whether the write is a step of giving a thread up.
func (e *stop) lettingGo() bool {
	return e.Kind == model.Unsubscribe || e.Kind == model.InterruptTurn && e.turn == attended && !e.Fenced
}

// unfenceable reports whether the write only lets go, stops or answers.
func (e *stop) unfenceable() bool {
	return e.lettingGo() || e.Kind == model.InterruptTurn && e.turn == 0 ||
		e.Kind == model.Reply || e.Kind == model.PauseGoal || e.Kind == model.EndCommands
}

// channel is the connection that the operation's write goes over. Letting go
// uses whichever has the thread, and there may be none.
func (w *world) channel(op *operation, e *stop) connID {
	switch {
	case e.lettingGo():
		return w.threads[e.thread].table[op.process].conn
	case e.Kind == model.ExecTurn:
		return 0
	}
	return op.lease
}

// withdrawn reports whether the operation has lost its authority,
// configuration or connection.
func (w *world) withdrawn(op *operation) bool {
	return op.revoked || op.lease != 0 && w.conns[op.lease] != current
}

// leaves reports whether the write would leave the process.
func (w *world) leaves(op *operation, e *stop) bool {
	if e.lettingGo() {
		return w.channel(op, e) != 0
	}
	return w.conns[op.lease] != severed && (!e.Fenced || !w.withdrawn(op))
}

func (w *world) write(slot uint8, f fault) reply {
	op, e := &w.ops[slot], w.pending(slot)
	c := w.channel(op, e)
	if e.Kind == model.Unsubscribe {
		// The process forgets the thread whatever Codex answers.
		defer clear(w.threads[e.thread].table[op.process : op.process+1])
		w.require(!op.mustInterrupt, NoUnseenTurn, "a thread is given up while its turn runs on")
	}
	if e.lettingGo() {
		op.mustInterrupt = false
		if f != noFault {
			op.lease = c // so that Retire reaches it
		} else if op.probe == e.thread {
			op.probe = 0
		}
		if c == 0 {
			return reply{}
		}
	}
	if !w.leaves(op, e) || f == notSent {
		return reply{outcome: model.NotSent}
	}
	w.auditWrite(op, e)
	if entry := &w.threads[e.thread].table[op.process]; e.Kind == model.StartTurn && entry.conn != 0 {
		entry.warm = e.policy
	}
	switch f {
	case refused:
		return refusal
	case uncertain:
		w.postpone(slot)
	case uncertainDone:
		w.serve(e, c, op.policy, noFault)
	default:
		r := w.serve(e, c, op.policy, f)
		if r.outcome == model.Accepted && f != wrongID {
			w.acknowledge(op, e, r)
		}
		return r
	}
	if op.mustRetire = c != 0; !e.lettingGo() {
		op.doubted = e.write
	}
	return reply{outcome: model.Uncertain}
}

// acknowledge is what the process learns from an accepted write.
func (w *world) acknowledge(op *operation, e *stop, r reply) {
	t := &w.threads[e.thread]
	if r.thread != 0 {
		made := &w.threads[r.thread]
		made.maker, made.table[op.process].conn = op.owner, op.lease
	}
	switch e.Kind {
	case model.Probe:
		op.probe, op.observed = r.thread, r.pair
	case model.ForkWhole:
		w.threads[r.thread].duplicator = op.owner
	case model.Start, model.ForkThread:
		op.sawQuiet = r.thread
	case model.Resume:
		t.table[op.process].conn = op.lease
	case model.Refresh:
		t.load.unacknowledged = false
	case model.StartTurn, model.CompactThread:
		op.turn = e.thread
	}
}

// postpone leaves a write with a private App Server, which may perform it at
// any time until it exits. One that touches no thread with a file is dropped,
// since nothing could tell.
func (w *world) postpone(slot uint8) {
	op, e := &w.ops[slot], w.pending(slot)
	harmless := e.Kind == model.Probe || e.Kind == model.ForkSide || e.thread == 0 || e.thread >= firstEphemeral
	c := w.channel(op, e)
	if i := slices.Index(w.late[:], lateWrite{}); i >= 0 && !w.shared && c != 0 && !harmless {
		w.late[i] = lateWrite{at: w.at[slot], conn: c, policy: op.policy}
	}
}

// land performs the oldest write that waits on a connection.
func (w *world) land(c connID) {
	i := slices.IndexFunc(w.late[:], func(late lateWrite) bool { return late.conn == c })
	late := w.late[i]
	w.late[i] = lateWrite{}
	e := w.stops[late.at]
	family := w.family(e.thread)
	r := w.serve(e, c, late.policy, noFault)
	if e.Kind == model.ArchiveThread && r.outcome == model.Accepted {
		for _, id := range family {
			w.threads[id].lateLoss = true
		}
	}
	w.narrateLate(c, e, r)
}

// crash ends a process. Its App Servers linger with what they had received.
func (w *world) crash(process uint8) {
	for slot := range uint8(slots) {
		op := &w.ops[slot]
		if op.owner == 0 || op.process != process {
			continue
		}
		if e := w.pending(slot); e.write != 0 && w.leaves(op, e) {
			w.auditWrite(op, e)
			w.postpone(slot)
		}
		w.strand(op)
		w.vacate(slot)
	}
	for id := range w.threads {
		clear(w.threads[id].table[process : process+1])
	}
	for c := connID(1); c < peer; c++ {
		if c.process() == process && w.conns[c] == current {
			w.conns[c] = retired
		}
	}
}

// reconfigure revokes what the process's operations worked out before.
func (w *world) reconfigure(process uint8) {
	w.config[process] = 3 - w.config[process]
	for slot := range w.ops {
		if op := &w.ops[slot]; op.process == process && op.policy != 0 {
			op.revoked = true
		}
	}
}
