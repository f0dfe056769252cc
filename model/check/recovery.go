package check

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// patience is several times the steps of the longest operation.
const patience = 100

// waitingOnly reports whether no operation in flight does anything but wait.
// Every other state leads to such a one, so recovery is tried from these.
func (w *world) waitingOnly() bool {
	return !slices.ContainsFunc(w.at[:], func(at position) bool { return at != 0 && w.stops[at].Kind != model.Pause })
}

// calm stops the faults: operations end, lingering App Servers exit and other
// clients leave. A Send that a shared App Server still runs is left running,
// since it may wait for an approval that nobody will give.
func (w *world) calm() {
	w.drain()
	var moves []move
	for range patience {
		moves = slices.DeleteFunc(w.progress(moves[:0]), func(m move) bool {
			return m.action == land || m.action == endTurn && w.shared && w.inFlight(threadID(m.object))
		})
		if len(moves) == 0 || w.violation != nil {
			break
		}
		w.apply(moves[0])
	}
	for id := range w.threads {
		t := &w.threads[id]
		var warm uint8
		for _, entry := range t.table {
			if entry.warm != 0 {
				warm |= entry.conn.bit()
			}
		}
		w.require(t.subscribers&^warm == 0, NothingLeftLoaded, "a thread stays subscribed that is not warm")
	}
	w.faults, w.waiting = 0, 0
}

func (w *world) inFlight(id threadID) bool {
	t := &w.threads[id]
	return slices.ContainsFunc(w.chats[:], func(c chat) bool {
		return c.thread == id && slices.Contains(t.turns[t.finished:t.length], c.flight)
	})
}

func (w *world) drain() {
	for i := 0; i < patience*slots && !w.idle() && w.violation == nil; i++ {
		if slot := uint8(i % slots); w.at[slot] != 0 {
			w.apply(move{action: step, object: slot})
			w.auditState()
		}
	}
	w.require(w.idle(), NoStuckChat, "operations wait for ever")
}

// trySends frees each warm thread, attends to each turn of Codex's own, runs a
// Send on each Chat from each process, and closes each Chat. Each trial starts from the calm state, and leaves it as it was.
func (w *world) trySends() {
	for id := range firstEphemeral {
		for process := range uint8(processes) {
			if w.threads[id].table[process].warm != 0 {
				w.trial("", func() { w.freeIdle(id, process) })
			}
			if w.threads[id].table[process].stirred {
				w.trial("", func() { w.tryAttend(id, process) })
			}
		}
	}
	for id := range chatLimit {
		for process := range uint8(processes) {
			if w.chats[id].exists {
				w.trial("a send on "+id.String()+" from "+processNames.value(process+1), func() { w.trySend(id, process) })
			}
		}
		if w.chats[id].exists {
			w.trial("", func() { w.tryClose(id) })
		}
	}
}

// trial writes down its steps only if it fails, and its verdict if it has a title.
func (w *world) trial(title string, run func()) {
	if w.violation != nil {
		return
	}
	calm, transcript := w.state, w.transcript
	if transcript != nil {
		w.transcript = new(strings.Builder)
	}
	run()
	steps := w.transcript
	w.state, w.transcript = calm, transcript
	if transcript != nil && title != "" {
		w.note("%s: %s", title, describeVerdict(w.verdict))
	}
	if transcript != nil && w.violation != nil {
		transcript.WriteString(steps.String())
	}
}

func (w *world) complete(r request) model.Verdict {
	w.begin(0, r)
	w.drain()
	return w.verdict
}

// freeIdle is what a host does with a warm thread after some idle minutes.
func (w *world) freeIdle(id threadID, process uint8) {
	t := &w.threads[id]
	if entry := t.table[process]; entry.warm != 0 {
		w.complete(request{verb: verbs.id(model.Free), process: process, thread: id})
		w.require(t.subscribers&entry.conn.bit() == 0, NothingLeftLoaded, "an idle thread stays subscribed")
	}
}

// tryAttend is what a host does when Codex begins a turn on a warm thread.
func (w *world) tryAttend(id threadID, process uint8) {
	t := &w.threads[id]
	chat := chatID(max(slices.IndexFunc(w.chats[:], func(c chat) bool { return c.thread == id }), int(branchChat)))
	w.complete(request{verb: verbs.id(model.Attend), process: process, chat: chat, thread: id})
	c := &w.chats[chat]
	w.require(!t.table[process].stirred && (c.thread != id || c.marker == t.last(t.length)), NoUnseenTurn, "a turn that Codex began stays out of its Chat")
}

func (w *world) tryClose(id chatID) {
	t := &w.threads[w.chats[id].thread]
	verdict := w.complete(request{verb: verbs.id(model.Close), chat: id})
	w.require(verdict.Reason == "" && !w.chats[id].exists, NoStuckChat, "a Chat cannot be closed")
	w.require(!t.made && t.table[0].conn == 0, NoStuckChat, "a closed Chat's thread is not handed back")
}

func (w *world) trySend(id chatID, process uint8) {
	c := &w.chats[id]
	t := &w.threads[c.thread]
	w.freeIdle(c.thread, 1-process)
	run := func(verb model.Verb, m message) model.Verdict {
		return w.complete(request{verb: verbs.id(verb), process: process, chat: id, message: m})
	}
	left := c.flight
	verdict := run(model.Send, trialMessage)
	if verdict.Reason == model.Away {
		run(model.Adopt, 0)
		w.require(!c.detached && !slices.ContainsFunc(c.log(), func(r row) bool { return r.message == left && fates.value(r.fate) == model.Uncertain }),
			NoLostMessage, "a message stays in doubt although its node can be asked")
		verdict = run(model.Send, trialMessage)
	}
	if verdict.Reason == model.ProviderChange {
		verdict = w.complete(request{verb: verbs.id(model.Send), process: process, chat: id, message: trialMessage, caveat: allowed})
	}
	if verdict.Reason == model.KeptInError && t.errored && t.subscribers == 0 {
		t.expire()
		verdict = run(model.Send, trialMessage)
	}
	switch {
	case verdict.Reason == "":
		w.require(w.threads[c.thread].through(trialMessage) != 0, NoLostMessage, "a Send succeeds and runs no turn")
		w.require(c.flight == 0 && len(ledger{world: w}.Outbox(id.String())) == 0, NoLostMessage, "a message stays in flight after a later Send")
		w.require(c.thread == remote || c.marker == trialMessage, TurnsAppearOnce, "the log is behind the thread after a Send")
	case c.stranded:
		w.require(verdict.Reason == model.NotReady, NoStuckChat, "a non-ready fork does not name its cause")
		w.require(run(model.Abandon, 0).Reason == "" && !c.exists, NoStuckChat, "a non-ready fork cannot be abandoned")
		w.verdict = verdict
	case t.kind == vanished:
		w.require(verdict.Reason == model.NoThread, NoStuckChat, "a Chat whose thread is gone does not name its cause")
	case t.archived:
		w.require(verdict.Reason == model.ThreadArchived, NoStuckChat, "a Chat whose thread is archived does not name its cause")
	case c.thread == 0 && w.threads[c.source].archived:
		w.require(verdict.Reason == model.ThreadArchived, NoStuckChat, "a Chat whose source is archived does not name its cause")
	default:
		w.require(false, NoStuckChat, "a Send fails though all faults have stopped")
	}
}
