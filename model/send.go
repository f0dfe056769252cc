package model

// admit lets one turn at a time into a Chat, and each Send into one turn.
func (o *Op) admit(r Result) Effect {
	l := r.Ledger
	if reason := o.open(l); reason != "" {
		return o.refuse(reason, o.Key)
	}
	if reason := o.forbidden(); reason != "" {
		return o.refuse(reason, o.Key)
	}
	if reason := o.repeated(l, live(l, o.chat.Claim) && !o.chat.Claim.Brief); reason != "" {
		return o.refuse(reason, o.Send)
	}
	// The creation's refresh serves one attempt, whatever that goes on to write.
	o.refreshed, o.chat.Refreshed = o.chat.Refreshed, ""
	// Until another's Send is settled the claim is brief, so that a repeat of
	// that Send waits for its fate instead of being told that it runs.
	settling := o.chat.Flight != "" && o.chat.Flight != o.Send && !o.chat.Route.Remote()
	if instead, ok := o.claim(l, settling); !ok {
		return instead
	}
	if o.chat.Route.Remote() {
		return o.relayToNode(l)
	}
	return o.do(Effect{Kind: Connect, Route: o.chat.Route, Thread: o.chat.Thread}, (*Op).connected)
}

func (o *Op) forbidden() Reason {
	switch remote := o.chat.Route.Remote(); {
	case remote && !o.Admin:
		return NeedsAdmin
	case remote && o.Sandboxed:
		return Sandboxed
	case remote && o.Verb == Compact:
		return OnNode
	case o.Verb == Compact && o.chat.Thread == "":
		return Unbound
	}
	return ""
}

// repeated says whether the Send's key is spent. A Send whose runner is gone
// has to be settled before that is known.
func (o *Op) repeated(l Ledger, running bool) Reason {
	switch fate, sameText := l.Sent(o.Key, o.Send); {
	case fate == "":
		return ""
	case !sameText:
		return KeyReused
	case fate == Undelivered, o.chat.Flight == o.Send && !running:
		return ""
	}
	return Repeated
}

func (o *Op) connected(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	o.policy, o.shared = r.Policy, r.Shared
	switch {
	case o.chat.State == Pending:
		return o.materialize()
	case r.Warm == "":
		o.cold = true
	case r.Warm != r.Policy && o.Verb == Send:
		// Codex applies a configuration only as it loads a thread.
		o.cold = true
		return o.do(Effect{Kind: Unsubscribe, Thread: o.chat.Thread}, (*Op).droppedStale)
	case o.chat.Flight == "" && !r.Shared:
		// The writer lock has been ours since the last turn.
		return o.depart()
	}
	return o.awaitQuiet((*Op).quiet)
}

func (o *Op) droppedStale(r Result) Effect {
	if r.failed() {
		// Nothing else would ever free the thread's writer lock.
		o.blameEffect(r)
		return o.retire((*Op).end)
	}
	return o.awaitQuiet((*Op).quiet)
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
	return o.catchUp((*Op).brief)
}

// brief gives a supervised thread the current policy, which Codex does not
// show to the model on a resume.
func (o *Op) brief() Effect {
	if !o.chat.Locked || o.Verb == Compact || o.refreshed == o.policy {
		return o.depart()
	}
	return o.write(Effect{Kind: Refresh, Thread: o.chat.Thread}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		return o.depart()
	})
}

func (o *Op) depart() Effect {
	if o.Verb == Compact {
		return o.write(Effect{Kind: CompactThread, Thread: o.chat.Thread}, (*Op).runUnrecorded)
	}
	return o.transact((*Op).record)
}

// record stores the message before the write that cannot be undone.
func (o *Op) record(r Result) Effect {
	o.takeOff(r.Ledger)
	return o.write(Effect{Kind: StartTurn, Thread: o.chat.Thread, Send: o.Send, Policy: o.policy}, (*Op).startedTurn)
}

func (o *Op) takeOff(l Ledger) {
	o.chat.Flight, o.departed = o.Send, true
	l.Put(o.chat)
	l.Deliver(o.Key, o.Send, InFlight)
}

func (o *Op) startedTurn(r Result) Effect {
	switch r.Outcome {
	case Accepted:
		o.loaded = "" // it stays warm for the next turn
		return o.do(Effect{Kind: AwaitAcceptance, Thread: o.chat.Thread, Send: o.Send}, (*Op).accepted)
	case Uncertain:
		return o.lost(r)
	}
	o.blameEffect(r)
	o.loaded, o.fate = o.chat.Thread, Undelivered
	return o.transact((*Op).land)
}

func (o *Op) accepted(r Result) Effect {
	switch {
	case r.failed():
		return o.lost(r)
	case !r.Found:
		return o.awaitTurn()
	}
	// A store that fails now must not leave the running turn unattended.
	o.fate, o.annotating = Delivered, true
	return o.transact(func(o *Op, r Result) Effect {
		if r.Ledger != nil {
			r.Ledger.Deliver(o.Key, o.Send, Delivered)
			r.Ledger.Write(o.Key, Provenance)
		}
		o.annotating = false
		return o.awaitTurn()
	})
}

func (o *Op) awaitTurn() Effect {
	return o.do(Effect{Kind: AwaitTurn, Thread: o.chat.Thread}, func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.lost(r)
		case o.fate != Delivered, o.shared:
			// Only the thread can say whether a message that Codex never
			// reported is there, or whether another client of the App Server
			// got a turn in before it.
			o.served = true
			return o.catchUp((*Op).end)
		}
		o.chat.Marker = r.Marker
		return o.transact((*Op).land)
	})
}

// land stores the fate of the Send in flight, with its turn if it had one.
func (o *Op) land(r Result) Effect {
	o.chat.Flight = ""
	r.Ledger.Put(o.chat)
	r.Ledger.Deliver(o.Key, o.Send, o.fate)
	if o.fate == Delivered {
		r.Ledger.Write(o.Key, Turns)
	}
	return o.end()
}

// lost looks for a Send whose connection failed under it. If it cannot be
// settled now, it stays in flight for the next operation to settle.
func (o *Op) lost(r Result) Effect {
	o.blame(Verdict{Reason: Uncertain, Err: r.Err})
	return o.retire((*Op).settle)
}

// relayToNode runs a bound turn on the Chat's node.
func (o *Op) relayToNode(l Ledger) Effect {
	flight := o.chat.Flight
	o.doubtFlight(l)
	if flight == o.Send {
		return o.refuse(Repeated, o.Send)
	}
	o.takeOff(l)
	return o.write(Effect{Kind: RunOnNode, Route: o.chat.Route, Thread: o.chat.Thread, Send: o.Send}, func(o *Op, r Result) Effect {
		switch r.Outcome {
		case Accepted:
			o.fate = Delivered
		case Uncertain:
			o.fate = Uncertain
		default:
			o.fate = Undelivered
		}
		if r.failed() {
			o.blameEffect(r)
		}
		return o.transact((*Op).land)
	})
}

// runUnrecorded serves a turn that leaves nothing in the log.
func (o *Op) runUnrecorded(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	return o.do(Effect{Kind: AwaitTurn}, func(o *Op, r Result) Effect {
		if r.failed() {
			o.blameEffect(r)
			return o.retire((*Op).end)
		}
		return o.end()
	})
}
