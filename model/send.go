package model

import "cmp"

// admit lets one turn at a time into a Chat, and each Send into one turn.
func (o *Op) admit(r Result) Effect {
	l := r.Ledger
	if reason := cmp.Or(o.open(l), o.forbidden()); reason != "" {
		return o.refuse(reason, o.Key)
	}
	busy := o.rivalled(l) && !o.chat.Claim.Brief
	if reason := o.repeated(l, busy); reason != "" {
		return o.refuse(reason, o.Send)
	}
	if busy && o.When != "" {
		return o.enqueue(l)
	}
	// A fork was given the policy when it was made. That spares only this
	// attempt its refresh, since a failed one may add to the thread.
	o.refreshed, o.chat.Refreshed = o.chat.Refreshed, ""
	// Until another's turn is settled the claim is brief, so that a repeat of
	// that Send waits for its fate instead of being told that it runs.
	settling := o.chat.Running() != "" && o.chat.Running() != o.Send && !o.chat.Route.Remote()
	if instead, ok := o.claim(l, settling); !ok {
		return instead
	}
	if o.chat.Route.Remote() {
		return o.sendToNode(l)
	}
	return o.prepare()
}

func (o *Op) forbidden() Reason {
	switch remote := o.chat.Route.Remote(); {
	case (remote || o.chat.Mode == InPlace) && !o.Admin:
		return NeedsAdmin
	case remote && o.Sandboxed:
		return Sandboxed
	case remote && o.Verb != Send && !o.Owned:
		return OnNode
	case o.Verb == Compact && o.chat.Thread == "":
		return Unbound
	}
	return ""
}

// repeated says whether the Send's key is spent. A Send whose runner is gone
// has to be settled before that is known.
func (o *Op) repeated(l Ledger, busy bool) Reason {
	fate, sameText := l.Sent(o.Key, o.Send)
	switch {
	case fate == "", o.Verb != Send:
		return ""
	case !sameText:
		return KeyReused
	case fate == Undelivered:
		return ""
	case o.chat.Flight == o.Send && (!busy || o.chat.Attending != ""):
		return ""
	case !busy && (fate == Queued || fate == InFlight):
		return ""
	}
	return Repeated
}

// spent is repeated for an operation that has settled all that came before it.
func (o *Op) spent(l Ledger) Reason {
	switch fate, sameText := l.Sent(o.Key, o.Send); {
	case fate == "", o.Verb != Send:
		return ""
	case !sameText:
		return KeyReused
	case fate == Undelivered, fate == Queued:
		return ""
	}
	return Repeated
}

// prepare gets the Chat's thread loaded under the current configuration, with
// all of its turns in the log.
func (o *Op) prepare() Effect { return o.connect((*Op).connected) }

func (o *Op) connected(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	o.policy, o.shared, o.cold = r.Policy, r.Shared, r.Warm == ""
	switch {
	case o.chat.State == Pending:
		return o.materialize()
	case r.Stale, !o.cold && r.Warm != r.Policy && o.Verb == Send:
		// Codex applies a configuration only as it loads a thread.
		return o.reconnect((*Op).prepare)
	case o.cold, r.Shared:
		return o.awaitQuiet((*Op).quiet)
	case r.Stirred, o.chat.Running() != "":
		return o.catchUp((*Op).depart)
	}
	// The writer lock has been ours since the last turn.
	return o.depart()
}

func (o *Op) quiet() Effect {
	if !o.cold {
		return o.catchUp((*Op).depart)
	}
	o.cold = false
	return o.write(Effect{Kind: Resume, Thread: o.chat.Thread}, (*Op).resumed)
}

func (o *Op) resumed(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	o.loaded = o.chat.Thread
	if !r.Fresh {
		return o.refuse(HeldElsewhere, o.chat.Thread)
	}
	return o.catchUp((*Op).refresh)
}

// refresh gives a supervised thread the current policy, which Codex does not
// show to the model on a resume.
func (o *Op) refresh() Effect {
	if !o.chat.Locked || o.chat.Mode != "" || o.Verb == Compact || o.refreshed == o.policy {
		return o.depart()
	}
	return o.write(Effect{Kind: Refresh, Thread: o.chat.Thread}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		return o.depart()
	})
}

func (o *Op) depart() Effect { return o.transact((*Op).record) }

// record stores the turn before the write that cannot be undone.
func (o *Op) record(r Result) Effect {
	o.takeOff(r.Ledger)
	if o.Verb == Compact {
		return o.write(Effect{Kind: CompactThread, Thread: o.chat.Thread}, (*Op).startedTurn)
	}
	return o.write(Effect{Kind: StartTurn, Thread: o.chat.Thread, Send: o.Send, Policy: o.policy}, (*Op).startedTurn)
}

func (o *Op) takeOff(l Ledger) {
	o.turn = turn{thread: o.chat.Thread, recorded: true}
	o.chat.Claim.Brief, o.chat.Detached = false, o.Owned
	if o.Verb != Send {
		o.chat.Attending = o.Send
		l.Put(o.chat)
		return
	}
	o.chat.Flight = o.Send
	l.Put(o.chat)
	l.Deliver(o.Key, o.Send, InFlight)
}

func (o *Op) startedTurn(r Result) Effect {
	switch r.Outcome {
	case Accepted:
		if o.Verb == Send {
			o.loaded = "" // it stays warm for the next turn
		}
		return o.serve()
	case Uncertain:
		return o.lost(r)
	}
	o.blameEffect(r)
	o.loaded = o.chat.Thread
	return o.land(tail{marker: o.chat.Marker, fate: Undelivered}, (*Op).end)
}
