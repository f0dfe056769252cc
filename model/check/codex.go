package check

import (
	"math/bits"
	"slices"

	"github.com/codexsup/go-sdk/model"
)

// bit is zero for no connection.
func (c connID) bit() uint8 { return 1 << (c - 1) }

// server names the App Server behind a connection.
func (s *state) server(c connID) connID {
	if s.shared && c != desktop {
		return peer
	}
	return c
}

// holder is the App Server that has the thread loaded, and so its writer lock.
func (s *state) holder(t *thread) connID {
	switch {
	case t.subscribers != 0:
		return s.server(connID(bits.Len8(t.subscribers)))
	case t.errored:
		return peer
	}
	return t.runner
}

func (s *state) heldAgainst(t *thread, c connID) bool {
	return s.holder(t) != 0 && s.holder(t) != s.server(c)
}

func (s *state) sight(id threadID, c connID) sighting {
	t := &s.threads[id]
	loaded := s.holder(t) != 0 && !s.heldAgainst(t, c)
	return sighting{
		thread: id, missing: t.kind == unused || t.kind == vanished, archived: t.archived,
		loaded: loaded, active: loaded && t.runner != 0, errored: loaded && t.errored, held: s.heldAgainst(t, c),
	}
}

// family is the thread and its descendants that are not archived.
func (s *state) family(id threadID) []threadID {
	if id == source && !s.threads[spawned].archived {
		return []threadID{source, spawned}
	}
	return []threadID{id}
}

// unloadIfUnused frees a thread with no delay, as the SDK has Codex do.
func (t *thread) unloadIfUnused() {
	if t.subscribers != 0 || t.errored || t.runner != 0 && t.kind != ephemeral {
		return
	}
	t.load = load{}
	if t.kind == unsaved || t.kind == ephemeral {
		t.kind, t.runner = vanished, 0
	}
}

// expire is the shared App Server giving up a failed thread that nobody uses.
func (t *thread) expire() {
	t.errored = false
	t.unloadIfUnused()
}

func (t *thread) unsubscribe(c connID) {
	t.subscribers &^= c.bit()
	t.unloadIfUnused()
}

// beginTurn steers a turn that is already running. A turn without a message,
// such as a compaction, leaves nothing that a log could show.
func (t *thread) beginTurn(server connID, m message) {
	t.runner, t.errored = server, false
	if m != 0 {
		t.turns[t.length] = m
		t.length++
	}
}

func (t *thread) endTurn() {
	t.runner, t.foreign, t.own, t.finished = 0, false, false, t.length
	t.unloadIfUnused()
}

func (t *thread) noteAddition() { t.additions = min(t.additions+1, 2) }

// free is the first unused id for a thread of that kind, or 0.
func (s *state) free(kind threadKind) threadID {
	from, limit := firstDurable, firstEphemeral
	if kind == ephemeral {
		from, limit = firstEphemeral, threadLimit
	}
	for id := from; id < limit; id++ {
		if s.threads[id].kind == unused {
			return id
		}
	}
	return 0
}

var refusal = reply{outcome: model.Refused}

// serve is Codex performing a write that came over c under a configuration.
func (w *world) serve(e *stop, c connID, p policy, f fault) reply {
	t := &w.threads[e.thread]
	switch e.Kind {
	case model.Probe, model.Start, model.StartSide, model.ForkThread, model.ForkWhole, model.ForkSide:
		return w.createThread(e, c, p, f)
	case model.Unsubscribe:
		t.unsubscribe(c)
		return reply{}
	case model.ArchiveThread:
		return w.archive(e.thread, c)
	case model.Reply, model.RenameThread:
		return reply{}
	case model.PauseGoal:
		t.goal = false
		return reply{}
	case model.EndCommands:
		t.commands = false
		return reply{}
	case model.UnarchiveThread:
		t.archived = false
		return reply{}
	case model.DeleteThread:
		if w.holder(t) != 0 {
			return refusal
		}
		t.kind = vanished
		return reply{}
	case model.RunOnNode, model.ExecTurn:
		if e.thread == remote && !slices.ContainsFunc(w.chats[:], func(c chat) bool { return c.thread == remote && c.flight == e.send }) {
			return reply{} // a side question or a compaction
		}
		if t.gone() || e.thread != remote && w.holder(t) != 0 {
			return refusal
		}
		t.beginTurn(0, e.send)
		t.endTurn()
		return reply{}
	case model.Resume:
		if t.kind != stored || t.archived || w.heldAgainst(t, c) {
			return refusal
		}
		fresh := w.holder(t) == 0
		if fresh {
			t.load.policy = p
			w.index(e.thread)
		}
		t.subscribers |= c.bit()
		return reply{fresh: fresh}
	}

	if e.thread == remote {
		if e.Kind == model.SteerTurn && f != dropped {
			t.beginTurn(0, e.send)
			t.endTurn()
		}
		return reply{}
	}
	if !w.sight(e.thread, c).loaded || (e.Kind == model.InterruptTurn || e.Kind == model.SteerTurn) && t.runner == 0 {
		return refusal
	}
	switch e.Kind {
	case model.InjectMirror:
		if t.kind == unsaved {
			t.kind = stored
		}
	case model.Refresh:
		t.noteAddition()
		t.lastPolicy = p
		t.load.refreshes++
		t.load.unacknowledged = true
	case model.StartTurn, model.CompactThread, model.SteerTurn:
		t.noteAddition()
		m := e.send
		if f == dropped {
			m = 0
		}
		t.beginTurn(w.server(c), m)
	case model.InterruptTurn:
		// An operation's own turn ends when it hears so.
		if t.commands = e.turn == 0; !t.commands {
			t.endTurn()
		}
	}
	return reply{}
}

func (w *world) createThread(e *stop, c connID, p policy, f fault) reply {
	parent := &w.threads[e.thread]
	t := thread{kind: ephemeral, parent: e.thread, model: e.pair, subscribers: c.bit(), load: load{policy: p, started: e.thread == 0}}
	switch {
	case e.thread != 0 && parent.gone(), e.turn != 0 && parent.through(e.turn) == 0:
		return refusal
	case f == wrongID:
		return reply{thread: e.thread, pair: e.pair}
	case f == wrongPair:
		t.model = strayPair
	case e.pair == 0:
		t.model = configuredPair
	}
	switch {
	case e.Kind == model.Start:
		t.kind = unsaved
	case e.Kind == model.ForkWhole, e.Kind == model.ForkThread && e.turn == 0:
		t.kind, t.turns, t.length, t.finished = stored, parent.turns, parent.length, parent.length
	case e.Kind == model.ForkThread:
		t.kind, t.length = stored, parent.through(e.turn)
		if f != wrongCut {
			t.length--
		}
		t.finished = uint8(copy(t.turns[:], parent.turns[:t.length]))
	}
	id := w.free(t.kind)
	if id == 0 {
		return refusal
	}
	w.threads[id] = t
	return reply{thread: id, pair: t.model}
}

// archive ends whatever the same App Server runs on the threads.
func (w *world) archive(id threadID, c connID) reply {
	if t := &w.threads[id]; t.kind != stored || t.archived {
		return refusal
	}
	family := w.family(id)
	for _, member := range family {
		if w.heldAgainst(&w.threads[member], c) {
			return refusal
		}
	}
	for _, member := range family {
		t := &w.threads[member]
		t.archived, t.subscribers, t.errored = true, 0, false
		clear(t.table[:])
		t.endTurn()
	}
	return reply{}
}

// foreignMessage is a new message that no Chat of this store sent.
func (s *state) foreignMessage() message {
	s.foreigns++
	return firstForeign + message(s.foreigns-1)
}

// foreignTurn is another client loading a thread, giving it another model and
// beginning a turn.
func (w *world) foreignTurn(id threadID, client connID) {
	t, m := &w.threads[id], w.foreignMessage()
	if id == remote {
		t.beginTurn(0, m)
		t.endTurn()
		w.note("%v runs %v on %v", client, m, id)
		return
	}
	if w.holder(t) == 0 {
		t.noteAddition()
		w.index(id)
	}
	t.subscribers |= client.bit()
	t.model, t.foreign = foreignPair, true
	t.beginTurn(client, m)
	w.note("%v runs %v on %v", client, m, id)
}

// ownTurn is our App Server beginning a turn on a thread that it has loaded.
func (w *world) ownTurn(id threadID) {
	t, m := &w.threads[id], w.foreignMessage()
	server := connID(bits.Len8(t.subscribers &^ desktop.bit() &^ peer.bit()))
	t.beginTurn(server, m)
	t.goal, t.own = true, true
	if entry := &t.table[server.process()]; entry.conn == server {
		entry.stirred = true
	}
	for i := range w.ops {
		// A goal that is set after a stop is a new one.
		w.ops[i].excused = w.ops[i].excused || w.ops[i].stopped
	}
	w.note("%v begins %v on %v by itself", server, m, id)
}

// disconnect ends a connection, and with it an App Server that is not shared.
func (s *state) disconnect(c connID) {
	for id := range s.threads {
		t := &s.threads[id]
		if t.subscribers&c.bit() != 0 {
			t.unsubscribe(c)
		}
		if t.runner == c {
			t.endTurn()
		}
		if p := c.process(); t.table[p].conn == c {
			clear(t.table[p : p+1])
		}
	}
	for i := range s.late {
		if s.late[i].conn == c {
			s.late[i] = lateWrite{}
		}
	}
	s.conns[c] = closed
	if s.leased(c) {
		s.conns[c] = severed
	}
}
