package model

import "cmp"

func (o *Op) create(r Result) Effect {
	if _, exists := r.Ledger.Chat(o.Key); !exists {
		r.Ledger.Put(Chat{Key: o.Key, Agent: o.Agent, State: Pending, Route: o.Route})
		r.Ledger.Write(o.Key, Details, nil)
	}
	return o.end()
}

// openEdit is the one door to deleting, resetting, rebinding or remodelling a
// Chat, and the model lock keeps it shut.
func (o *Op) openEdit(r Result) Effect {
	l := r.Ledger
	switch reason := o.open(l); {
	case o.chat.Locked && (o.Verb != Remodel || o.chat.Mode == ""):
		return o.refuse(ChatLocked, o.Key)
	case o.chat.Mode == InPlace && !o.Admin:
		return o.refuse(NeedsAdmin, o.Key)
	case reason != "" && (reason != NotReady || o.Verb != Delete):
		return o.refuse(reason, o.Key)
	case o.Thread != "" && o.Route.Remote() && !o.Admin:
		return o.refuse(NeedsAdmin, o.Thread)
	case o.Thread != "" && archiving(l, o.target()):
		return o.retry()
	}
	if instead, ok := o.claim(l, true); !ok {
		return instead
	}
	if o.Thread == "" {
		return o.vacate()
	}
	o.hold = l.Hold(o.target())
	return o.inspect((*Op).inspectedBinding)
}

func (o *Op) inspectedBinding(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	if reason := cmp.Or(r.Seen.absent(), r.Seen.busy()); reason != "" && o.Thread != o.chat.Thread {
		return o.refuse(reason, o.Thread)
	}
	return o.do(Effect{Kind: ReadMirror, Route: o.Route, Thread: o.Thread}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		o.tail.marker = r.Marker
		return o.vacate()
	})
}

// vacate lets go of the thread that the Chat has now.
func (o *Op) vacate() Effect {
	apply := func(o *Op) Effect { return o.transact((*Op).applyEdit) }
	if o.chat.Thread == "" || o.chat.Route.Remote() || o.Verb == Remodel {
		return apply(o)
	}
	o.loaded = o.chat.Thread
	return o.unload(apply)
}

func (o *Op) applyEdit(r Result) Effect {
	l := r.Ledger
	switch o.Verb {
	case Delete:
		return o.remove(r)
	case Remodel:
		l.Write(o.Key, Details, nil)
		return o.end()
	}
	if o.Thread != "" {
		if reason, subject := o.taken(l); reason != "" {
			return o.refuse(reason, subject)
		}
		// The hold outlasts the binding, and tells a fork that has yet to
		// record this thread that it is no longer fresh.
		l.PutHold(o.target(), Claim{Owner: o.Owner})
	}
	// With its thread gone from the record, nothing could settle it later.
	o.doubtFlight(l)
	next := Chat{Key: o.Key, Agent: o.chat.Agent, State: Pending, Route: o.Route, Claim: o.chat.Claim}
	if o.Thread != "" {
		next.State, next.Thread, next.Marker = Ready, o.Thread, o.tail.marker
	}
	l.Put(next)
	l.Write(o.Key, Details, nil)
	if o.Verb == Reset {
		l.Write(o.Key, Blank, nil)
	}
	return o.end()
}
