package model

import "cmp"

func (o *Op) beginContinue() Effect {
	switch {
	case o.Route.Remote() && !o.Admin:
		return o.refuse(NeedsAdmin, o.Thread)
	case !o.Supervision:
		return o.refuse(SwitchedOff, o.Key)
	}
	return o.transact((*Op).lookUp)
}

// branchKey is the Chat that the operation makes.
func (o *Op) branchKey() string { return cmp.Or(o.Child, o.Key) }

// lookUp claims nothing. Racing callers each read the source and the first
// commit wins, so a crash leaves nothing behind and nobody waits.
func (o *Op) lookUp(r Result) Effect {
	l := r.Ledger
	if _, exists := l.Chat(o.branchKey()); exists && !o.Route.Remote() {
		return o.end()
	}
	if l.Made(o.target()) {
		return o.refuse(OwnThread, o.Thread)
	}
	if archiving(l, o.target()) {
		return o.retry()
	}
	o.hold = l.Hold(o.target())
	return o.do(Effect{Kind: Inspect, Route: o.Route, Thread: o.Thread}, (*Op).inspectedSource)
}

func (o *Op) inspectedSource(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	if reason := r.Seen.Ineligible(); reason != "" {
		return o.refuse(reason, o.Thread)
	}
	return o.do(Effect{Kind: ReadMirror, Route: o.Route, Thread: o.Thread, Turn: o.before}, (*Op).readSource)
}

func (o *Op) readSource(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	return o.transact((*Op).commitBranch)
}

func (o *Op) commitBranch(r Result) Effect {
	l := r.Ledger
	if _, exists := l.Chat(o.branchKey()); exists {
		return o.end()
	}
	if o.disturbed(l) || l.Made(o.target()) {
		return o.retry()
	}
	chat := Chat{Key: o.branchKey(), Agent: o.Agent, Locked: true, State: Pending, Route: o.Route, Source: o.Thread}
	if o.Route.Remote() {
		// One commit holds the binding and the Chat, so none is seen unbound.
		chat.State, chat.Thread = Ready, o.Thread
	}
	l.Put(chat)
	l.Write(chat.Key, Mirror)
	return o.end()
}
