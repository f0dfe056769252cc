package check

import (
	"slices"

	"github.com/codexsup/go-sdk/model"
)

// standing is the world's own reading of a record, and empty for no Chat.
func (w *world) standing(r *record) model.State {
	state := states.value(r.state)
	isMaker := func(op operation) bool { return op.owner == r.claim.owner && op.child != 0 }
	if state == model.Initializing && !slices.ContainsFunc(w.ops[:], isMaker) {
		return model.NonReady
	}
	return state
}

// auditCommit judges what one transaction changed.
func (w *world) auditCommit(op *operation, before *[chatLimit]chat) {
	w.require(op.caveat != notAdmin || !op.is(model.Continue) || op.thread != remote,
		AuthorityFirst, "a caller without admin reaches the store's adoptions")
	op.opened = op.opened || before[op.chat].locked
	for id := range chatLimit {
		was, now := &before[id], &w.chats[id]
		if *was == *now {
			continue
		}
		if from, to := w.standing(&was.record), w.standing(&now.record); from != to {
			w.diagram.add(from, to, string(verbs.value(op.verb)))
		}
		w.require(!op.is(model.Continue) || !was.exists || was.record == now.record, OneChatPerSource, "Continue replaces a Chat")
		w.require(was.claim.owner == op.owner || !w.alive(was.claim.owner) || onlyEnqueues(op, was, now), FencedWrites, "a Chat is changed under another's claim")
		if was.locked {
			w.auditLock(op, was, now)
		}
		if now.exists && !was.exists && now.source != 0 {
			w.auditBranch(op, now)
		}
		if now.intent != 0 {
			w.threads[now.intent].intentOf = id
		}
		if now.thread != was.thread || op.is(model.Rebind) && now.marker != was.marker {
			w.auditBinding(op, id)
		}
	}
}

// onlyEnqueues reports whether the change does no more than store the
// operation's message for the turn that runs.
func onlyEnqueues(op *operation, was, now *chat) bool {
	others := func(c *chat) []row {
		return slices.DeleteFunc(slices.Clone(c.log()), func(r row) bool { return r.message == op.message })
	}
	i := now.find(op.message)
	return was.record == now.record && i >= 0 && fates.value(now.rows[i].fate) == model.Queued && slices.Equal(others(was), others(now))
}

func (w *world) auditLock(op *operation, was, now *chat) {
	if !now.exists {
		w.require(op.is(model.Close) || was.thread == 0 && (op.is(model.Abandon) || op.is(model.Fork)), LockHolds, "a locked Chat is deleted")
		return
	}
	w.require(now.locked && now.mode == was.mode && now.route == was.route && now.source == was.source, LockHolds, "a locked Chat is unlocked or moved")
	w.require(was.thread == 0 || now.thread == was.thread, OneBinding, "a locked Chat's binding is rotated")
}

func (w *world) auditBranch(op *operation, c *chat) {
	t := &w.threads[c.source]
	w.require(op.caveat != switchedOff, AuthorityFirst, "a branch is made with supervision off")
	if states.value(c.state) == model.Pending {
		w.require(!t.made, OneChatPerSource, "a thread that was made for one Chat is continued as another")
		w.require(!t.archived || t.lateLoss, ArchiveGate, "a branch starts from an archived thread")
		w.require(!op.is(model.Fork) || c.find(op.message) < 0, ExactCut, "a fork's mirror has the message that it cuts before")
	}
}

func (w *world) auditBinding(op *operation, id chatID) {
	c := &w.chats[id]
	t := &w.threads[c.thread]
	for i := range c.log() {
		if c.rows[i].message != c.flight {
			c.rows[i].marks |= earlier
		}
	}
	c.inherited = 0
	if c.thread == 0 {
		return
	}
	t.everBound = true
	w.require(!t.archived || t.lateLoss, ArchiveGate, "an archived thread is bound")
	w.require(!t.condemned, ExactCompensation, "a thread is bound that is to be erased")
	switch {
	case op.is(model.Fork):
		parent := &w.threads[t.parent]
		c.inherited = parent.through(op.message) - 1
		w.require(t.parent != 0 && t.through(op.message) <= parent.through(op.message)-1 && t.length >= c.inherited,
			ExactCut, "a fork is bound to a thread that is not the cut")
		w.require(t.through(c.marker) == c.inherited, TurnsAppearOnce, "a fork's marker is not its cut")
	case c.is(model.Full):
		c.inherited = t.through(c.marker)
		w.require(t.parent == c.source && c.inherited > 0, ExactCut, "a full continuation is bound to a thread that is no fork of its source")
	case op.is(model.Rebind), c.thread == remote, c.is(model.InPlace):
		c.inherited = op.read.to
		return
	}
	w.require(t.model == op.observed || t.model == foreignPair || !c.locked, NativeSelection, "a thread with another pair than the observed one is bound")
}

// auditVerdict judges what the caller is told.
func (w *world) auditVerdict(op *operation) {
	c, reason := &w.chats[op.chat], w.verdict.Reason
	w.require(!op.mustRetire, NoReplay, "a connection stays in use after an uncertain write")
	if op.caveat == notAdmin && (op.is(model.Continue) && op.thread == remote || op.is(model.Send) && c.route == nodeRoute) {
		w.require(reason == model.NeedsAdmin || reason == model.Failed, AuthorityFirst, "a caller without admin learns of an adoption")
	}
	w.require(!op.leftArchived || reason != "", ArchiveGate, "a thread is brought back without its descendant")
	w.auditEnd(op)
	switch {
	case op.is(model.Continue) && reason == "" && !op.opened:
		w.require(c.locked, OneChatPerSource, "Continue succeeds without its Chat")
	case op.is(model.Continue) && op.thread != remote && (reason == model.ThreadArchived || reason == model.ThreadActive):
		w.require(!c.locked, OneChatPerSource, "Continue is refused for its source though its Chat is there")
	case op.is(model.Send) && (reason == "" || reason == model.Repeated):
		if i := c.find(op.message); w.require(i >= 0, NoLostMessage, "a Send is acknowledged and is not in the log") {
			fate := fates.value(c.rows[i].fate)
			w.require(reason != "" || fate != model.InFlight, NoLostMessage, "a Send succeeds and its fate is open")
			w.require(reason == "" || fate != model.Undelivered, NoLostMessage, "an undelivered Send is refused as a repeat")
			w.require(reason == "" || fate != model.InFlight || w.hasTwin(op) || c.flight != op.message && w.alive(c.claim.owner), NoLostMessage, "a Send that nobody runs is refused as a repeat")
		}
	}
}

// auditEnd judges what an operation leaves behind when all went well.
func (w *world) auditEnd(op *operation) {
	c := &w.chats[op.chat]
	t := &w.threads[c.thread]
	if w.verdict.Reason != "" || c.claim.owner != op.owner {
		return
	}
	if op.ran && w.verdict.Next.Send == "" {
		w.require(len(ledger{w, op}.Outbox(op.chat.String())) == 0, NoLostMessage, "a message waits for a turn that has ended")
	}
	if op.stopped {
		w.require(w.verdict.Next.Send == "", StopStops, "a queued message runs after a stop")
		w.require(op.excused || !t.commands && !t.goal, StopStops, "a command or a goal outlives the stop of its turn")
	}
}

// hasTwin reports whether another operation sends the same message, or follows its turn on a node.
func (w *world) hasTwin(op *operation) bool {
	return slices.ContainsFunc(w.ops[:], func(other operation) bool {
		return other.owner != op.owner && (other.is(model.Send) || other.is(model.Adopt)) && other.chat == op.chat && other.message == op.message
	})
}

// auditState judges what must hold between any two moves.
func (w *world) auditState() {
	for id := range chatLimit {
		c := &w.chats[id]
		if c.thread == 0 {
			continue
		}
		// Each agent may adopt a node's thread; the node keeps their turns apart.
		for other := range chatLimit {
			o := &w.chats[other]
			w.require(other == id || c.thread == remote || o.thread != c.thread && o.intent != c.thread, OneBinding, "two Chats share a thread")
		}
		w.auditLog(c)
	}
}

func (w *world) auditLog(c *chat) {
	t := &w.threads[c.thread]
	own := t.history()[c.inherited:]
	for _, r := range c.log() {
		switch fate := fates.value(r.fate); {
		case fate == model.InFlight:
			w.require(c.flight == r.message || r.marks&steers != 0 && c.flight|c.attending != 0, NoLostMessage, "a message is in flight and nothing will settle it")
		case r.marks&earlier != 0:
		case fate == model.Delivered:
			w.require(slices.Contains(own, r.message), NoLostMessage, "a message shows as delivered and is not in the thread")
		case fate == model.Undelivered:
			w.require(!slices.Contains(own, r.message), NoLostMessage, "a message shows as undelivered and is in the thread")
		}
	}
	for _, m := range t.turns[c.inherited:max(c.inherited, t.through(c.marker))] {
		i := c.find(m)
		w.require(i >= 0 && (c.rows[i].marks&answered != 0 || w.hides(c.thread, m)), TurnsAppearOnce, "the marker has passed a turn that the log lacks")
	}
}
