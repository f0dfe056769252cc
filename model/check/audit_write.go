package check

import (
	"slices"

	"github.com/codexsup/go-sdk/model"
)

// auditWrite judges a native write at the moment that it leaves the process.
func (w *world) auditWrite(op *operation, e *stop) {
	w.require(!op.mustRetire, NoReplay, "a connection is written after an uncertain write")
	if e.lettingGo() {
		if op.is(model.Free) {
			w.auditFree(op)
		}
		return
	}
	c, t := &w.chats[op.subject()], &w.threads[e.thread]
	w.require(op.doubted != e.write, NoReplay, "an uncertain write is repeated")
	w.require(!w.withdrawn(op) || e.unfenceable(), FencedWrites, "a write begins after a revocation")
	w.require(op.lease != 0 || e.thread == remote, FencedWrites, "a write has no connection")
	w.require(!c.locked || op.caveat != switchedOff || op.is(model.Stop) || op.is(model.Close), AuthorityFirst, "a locked Chat is used with supervision off")
	if c.locked {
		w.auditSelection(op, e)
	}

	switch e.Kind {
	case model.Probe, model.ForkThread, model.ForkWhole, model.ForkSide, model.RenameThread:
		return
	case model.UnarchiveThread:
		op.leftArchived = e.thread == source && w.threads[spawned].archived
		return
	case model.DeleteThread:
		w.require(t.condemned && len(ledger{w, op}.Users(model.Place{Host: localHost, Thread: e.Thread})) == 0,
			ExactCompensation, "a thread is deleted that no deleted Chat left behind")
		return
	case model.Start, model.StartSide:
		w.require(op.probe == 0, ProbeReleased, "a thread is started while the probe is subscribed")
		return
	case model.ArchiveThread:
		w.auditArchive(op, e.thread)
		return
	}

	w.require(!c.locked || e.thread != c.source || e.thread == remote || c.is(model.InPlace), SourceUntouched, "a branch writes its source")
	w.require(!c.is(model.InPlace) || e.thread != c.source || e.Kind != model.Refresh && e.Kind != model.InjectMirror, SourceUntouched, "a thread that is continued in place is given more than turns")
	w.require(!c.is(model.InPlace) || e.thread != c.source || op.caveat != notAdmin || op.is(model.Attend), AuthorityFirst, "a thread is run in place without admin")
	switch e.Kind {
	case model.Resume:
		w.require(!t.errored, NoStuckChat, "a resume keeps a thread loaded that has to leave its error state first")
	case model.InjectMirror:
		w.require(!t.injected, NoReplay, "a thread is given the mirror twice")
		t.injected = true
		w.require(c.source == 0 || op.caveat == allowed || pairs.value(t.model).Provider == pairs.value(op.sourcePair).Provider,
			SameProvider, "a mirror goes to another provider than its source's")
	case model.Reply:
		w.require(op.wish == answers || op.wish == cancels, AnswersAsShown, "a request is answered though nobody has answered it")
		op.wish = noFault
	case model.InterruptTurn:
		// One that names its turn is for a turn that no operation serves.
		w.require(e.turn != 0 || op.wish == stopped || op.wish == closing && (!c.detached || op.is(model.Ask)), LeavingStopsNothing, "a turn is stopped that nobody asked to stop")
	case model.SteerTurn:
		if i := c.find(e.send); !op.is(model.Steer) && w.require(i >= 0 && fates.value(c.rows[i].fate) == model.InFlight, NoLostMessage, "a steer leaves before it is stored") {
			w.require(t.through(e.send) == 0, NoReplay, "a steer is written twice")
			w.require(c.rows[i].marks&byAdmin != 0 || op.caveat == notAdmin, AuthorityFirst, "a caller without admin steers an admin's turn")
		}
	case model.StartTurn, model.CompactThread, model.RunOnNode, model.ExecTurn:
		w.auditTurn(op, e)
	}
	switch {
	case op.is(model.Ask):
		w.require(e.thread >= firstEphemeral || e.thread == remote, FencedWrites, "a side question writes a durable thread")
	case op.is(model.Steer), op.is(model.Interrupt):
		w.require(op.caveat != notAdmin && e.turn != 0, AuthorityFirst, "another's turn is changed unseen, or without admin")
	case op.relays():
		w.require(!slices.ContainsFunc(w.chats[:], func(c chat) bool { return c.thread == e.thread }), OneBinding, "a relay runs on a Chat's thread")
		w.require(t.hold.owner == op.owner, FencedWrites, "a relay writes a thread that it does not hold")
	default:
		w.require(c.claim.owner == op.owner, FencedWrites, "a thread is written without the Chat's claim")
		w.require(e.thread == c.thread || e.thread == c.intent, FencedWrites, "a thread is written that the Chat's record does not name")
	}
}

func (w *world) auditFree(op *operation) {
	user := w.threads[op.thread].hold.owner
	for id := range w.chats {
		if c := &w.chats[id]; c.thread == op.thread {
			user = c.claim.owner
		}
	}
	w.require(user == op.owner, FencedWrites, "a thread is freed that another operation may be using")
}

func (w *world) auditSelection(op *operation, e *stop) {
	switch e.Kind {
	case model.Start, model.StartSide, model.ForkThread, model.ForkSide:
		w.require(e.pair != 0 && e.pair == op.observed, NativeSelection, "a new thread does not get the observed pair")
	default:
		w.require(e.pair == 0, NativeSelection, "a write overrides the model")
	}
}

func (w *world) auditTurn(op *operation, e *stop) {
	c, t := &w.chats[op.chat], &w.threads[e.thread]
	// No client can stop another on its App Server from slipping in after a read.
	w.require(t.runner == 0 || t.own || t.foreign && (op.sawQuiet == e.thread || op.is(model.Exec)), BoundBeforeTurn, "a turn starts on a thread that runs one")
	if op.relays() {
		return
	}
	if !op.is(model.Ask) {
		route := op.route
		if e.Kind == model.RunOnNode {
			route = e.route
			w.require(op.caveat != notAdmin && op.caveat != sandboxed, AuthorityFirst, "a node turn runs without the right to")
		}
		w.require(c.thread == e.thread && states.value(c.state) == model.Ready, BoundBeforeTurn, "a turn starts on no committed binding")
		w.require(c.route == route, BoundBeforeTurn, "a turn starts over another connection than the binding's")
		w.require(!slices.Contains(t.history()[min(c.inherited, t.length):], e.send), NoReplay, "a message runs a second turn")
		w.require(e.send == 0 || c.flight == e.send || c.attending == e.send, NoLostMessage, "a message leaves before it is stored")
	}
	if c.locked && e.Kind == model.StartTurn && !t.gone() {
		w.auditRefresh(op, t)
	}
}

func (w *world) auditRefresh(op *operation, t *thread) {
	// A fork's refresh at creation serves a load if nothing has followed it.
	if w.chats[op.chat].mode == 0 && t.load.refreshes == 0 && t.parent != 0 && t.additions == 1 && t.lastPolicy == op.policy {
		t.load.refreshes = 1
	}
	want := uint8(1)
	if t.load.started || w.chats[op.chat].mode != 0 && !op.is(model.Ask) {
		want = 0
	}
	w.require(t.load.policy == op.policy, RefreshBeforeTurn, "a turn runs on a thread that was loaded under another configuration")
	w.require(t.load.refreshes >= want && !t.load.unacknowledged, RefreshBeforeTurn, "a turn follows no acknowledged refresh")
	w.require(t.load.refreshes <= want, RefreshBeforeTurn, "a turn follows a refresh too many")
}

func (w *world) auditArchive(op *operation, id threadID) {
	t := &w.threads[id]
	w.require(id < firstEphemeral, ProbeReleased, "an ephemeral thread is archived")
	if op.is(model.Archive) {
		w.require(op.caveat != unconfirmed && op.caveat != dryRun && id != remote, ArchiveGate, "an archive is unconfirmed or remote")
		w.require(op.sawQuiet == id, ArchiveGate, "an archive follows no fresh reading")
		w.require(!op.sawBusy, ArchiveGate, "a thread is archived although it, or a descendant, was seen running or held")
	} else if op.is(model.Discard) {
		w.require(t.duplicator != 0 && !t.everBound, ExactCompensation, "a thread is discarded that is no untouched fork")
	} else {
		w.require(t.intentOf == op.subject(), ExactCompensation, "cleanup archives a thread that was not the Chat's intent")
		w.require(!t.everBound, ExactCompensation, "cleanup archives a thread that became ready")
		w.require(!t.cleanedUp, NoReplay, "cleanup archives a thread twice")
		t.cleanedUp = true
	}
	for _, member := range w.family(id) {
		for i := range w.chats {
			c := &w.chats[i]
			standing := w.standing(&c.record)
			w.require(c.thread != member && c.intent != member, ArchiveGate, "a thread that a Chat owns is archived")
			w.require(c.source != member || standing != model.Pending && standing != model.Initializing,
				ArchiveGate, "the source of an unfinished branch is archived")
		}
		for i := range w.ops {
			other := &w.ops[i]
			w.require(!other.relays() || other.thread != member || other.lease == 0, ArchiveGate, "a thread is archived under a relay")
		}
	}
}
