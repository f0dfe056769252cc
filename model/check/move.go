package check

import (
	"slices"

	"github.com/codexsup/go-sdk/model"
)

// fault is how an effect goes wrong.
type fault uint8

const (
	noFault fault = iota
	// failed is a read that errs or a transaction that does not commit.
	failed
	refused
	notSent
	// uncertain is not performed, unless a private App Server does so later.
	uncertain
	uncertainDone
	// dropped is an accepted turn that ends without storing its message.
	dropped
	// unreported is a stored message that Codex does not announce.
	unreported
	wrongPair
	wrongCut
	// wrongID is a fork that answers with its parent's id.
	wrongID
	// turnFailed leaves the thread in an error state on the shared App Server.
	turnFailed
	// unindexed and unshown kill an App Server as a turn begins. The model will
	// get the message, which shows once the thread is loaded again, or never.
	unindexed
	unshown
	// blind is a read of the tail that cannot see the rollout.
	blind
	// These are no faults of Codex's, but spend the budget like them: a caller
	// stops the turn, the host shuts down, and someone answers a request or cancels one.
	stopped
	closing
	answers
	cancels
)

var faultNames = newTable[fault](
	"failed", "refused", "not-sent", "uncertain", "uncertain-done", "dropped", "unreported", "wrong-pair", "wrong-cut", "wrong-id",
	"turn-failed", "unindexed", "unshown", "blind", "stopped", "closing", "answered", "cancelled")

var (
	readFaults  = []fault{failed}
	writeFaults = []fault{refused, notSent, uncertain, uncertainDone}
	ownFaults   = map[model.Kind][]fault{
		model.AwaitTurn:  {unreported, stopped, closing, answers, cancels},
		model.ReadTail:   {blind},
		model.SteerTurn:  {dropped},
		model.ForkWhole:  {wrongID},
		model.StartTurn:  {dropped},
		model.Start:      {wrongPair},
		model.ForkThread: {wrongPair, wrongCut, wrongID},
	}
)

// action is a sort of move. Those from crash on spend the budget of faults.
type action uint8

const (
	begin action = iota + 1
	step
	// land has an App Server perform a write that its host has given up on.
	land
	// exit closes a retired connection.
	exit
	// endTurn ends a turn that no operation serves.
	endTurn
	// leave has the other clients unsubscribe.
	leave
	// expire has the shared App Server unload a thread whose last turn failed.
	expire
	crash
	// sever breaks a connection, as when its App Server dies.
	sever
	revoke
	reconfigure
	desktopTurn
	peerTurn
	// ownTurn has our App Server begin a turn by itself, for a goal.
	ownTurn
)

var actionNames = newTable[action](
	"begin", "step", "land", "exit", "end-turn", "leave", "expire", "crash", "sever", "revoke", "reconfigure", "desktop-turn", "peer-turn", "own-turn")

// move is one indivisible event. Its object is a slot, connection, thread or
// process, as its action has it.
type move struct {
	action  action
	object  uint8
	fault   fault
	request request
}

func (m move) isFault() bool { return m.fault != noFault || m.action >= crash }

func (m move) String() string {
	name := actionNames.value(m.action)
	switch m.action {
	case begin:
		return phrase(name, slotNames.value(m.object+1), processNames.value(m.request.process+1), m.request.String())
	case step, revoke:
		return phrase(name, slotNames.value(m.object+1), faultNames.value(m.fault))
	case land, exit, sever:
		return phrase(name, connID(m.object).String(), faultNames.value(m.fault))
	case crash, reconfigure:
		return phrase(name, processNames.value(m.object+1))
	}
	return phrase(name, threadID(m.object).String())
}

// progress appends the moves that are no fault, but for beginning an operation.
func (w *world) progress(moves []move) []move {
	for slot := range uint8(slots) {
		if w.at[slot] != 0 {
			moves = append(moves, move{action: step, object: slot})
		}
	}
	for c := connID(1); c < peer; c++ {
		if w.conns[c] == closed {
			continue
		}
		if slices.ContainsFunc(w.late[:], func(late lateWrite) bool { return late.conn == c }) {
			moves = append(moves, move{action: land, object: uint8(c)})
		}
		if w.conns[c] == retired && !w.leased(c) {
			moves = append(moves, move{action: exit, object: uint8(c)})
		}
	}
	for id := range firstEphemeral {
		t := &w.threads[id]
		if t.runner != 0 && !slices.ContainsFunc(w.ops[:], func(op operation) bool { return op.turn == id }) {
			moves = append(moves, move{action: endTurn, object: uint8(id)})
		}
		if t.subscribers&(peer.bit()|desktop.bit()) != 0 && t.runner != desktop {
			moves = append(moves, move{action: leave, object: uint8(id)})
		}
		if t.errored && t.subscribers == 0 {
			moves = append(moves, move{action: expire, object: uint8(id)})
		}
	}
	return moves
}

// mishaps appends the faults that can happen now. Other clients write the
// threads that have been bound, and those in read.
func (w *world) mishaps(moves []move, read threadSet) []move {
	var running [processes]bool
	for slot := range uint8(slots) {
		if w.at[slot] != 0 {
			running[w.ops[slot].process] = true
			moves = w.stepFaults(moves, slot)
		}
	}
	for c := connID(1); c < peer; c++ {
		if w.conns[c] == current {
			running[c.process()] = true
			moves = append(moves, move{action: sever, object: uint8(c)})
		}
		if w.conns[c] != closed && w.tearable(c).thread != 0 {
			moves = append(moves, move{action: sever, object: uint8(c), fault: unindexed}, move{action: sever, object: uint8(c), fault: unshown})
		}
	}
	for p := range uint8(processes) {
		if running[p] {
			moves = append(moves, move{action: crash, object: p}, move{action: reconfigure, object: p})
		}
	}
	for id := range firstEphemeral {
		t := &w.threads[id]
		if t.kind != stored || t.archived || t.runner != 0 || read&(1<<id) == 0 && !t.everBound {
			continue
		}
		if !w.heldAgainst(t, desktop) {
			moves = append(moves, move{action: desktopTurn, object: uint8(id)})
		}
		if t.everBound && t.subscribers&^desktop.bit()&^peer.bit() != 0 {
			moves = append(moves, move{action: ownTurn, object: uint8(id)})
		}
		if w.shared && id != remote && !w.heldAgainst(t, peer) {
			moves = append(moves, move{action: peerTurn, object: uint8(id)})
		}
	}
	return moves
}

func (w *world) stepFaults(moves []move, slot uint8) []move {
	op, e := &w.ops[slot], w.pending(slot)
	faults := readFaults
	switch {
	case e.Kind == model.Retire, e.write != 0 && !w.leaves(op, e):
		return moves
	case e.Kind == model.AwaitTurn && w.shared && e.thread != remote && w.threads[e.thread].kind == stored:
		moves = append(moves, move{action: step, object: slot, fault: turnFailed})
	case e.write != 0:
		faults = writeFaults
		// Only a fence can notice a revocation, so an earlier one adds nothing.
		if !op.revoked && !e.unfenceable() {
			moves = append(moves, move{action: revoke, object: slot})
		}
	}
	for _, list := range [...][]fault{faults, ownFaults[e.Kind]} {
		for _, f := range list {
			moves = append(moves, move{action: step, object: slot, fault: f})
		}
	}
	return moves
}

func (w *world) apply(m move) {
	switch m.action {
	case begin:
		w.begin(m.object, m.request)
	case step:
		w.step(m.object, m.fault)
	case land:
		w.land(connID(m.object))
	case exit, sever:
		if m.fault != noFault {
			w.torn = w.tearable(connID(m.object))
			w.torn.unindexed = m.fault == unindexed
		}
		w.disconnect(connID(m.object))
	case endTurn:
		w.threads[m.object].endTurn()
	case leave:
		w.threads[m.object].unsubscribe(peer)
		w.threads[m.object].unsubscribe(desktop)
	case expire:
		w.threads[m.object].expire()
	case crash:
		w.crash(m.object)
	case revoke:
		w.ops[m.object].revoked = true
	case reconfigure:
		w.reconfigure(m.object)
	case desktopTurn:
		w.foreignTurn(threadID(m.object), desktop)
	case ownTurn:
		w.ownTurn(threadID(m.object))
	case peerTurn:
		w.foreignTurn(threadID(m.object), peer)
	}
	w.tidy()
}
