package model

import "cmp"

func mayContinue(r Request) Reason {
	switch {
	case (r.Route.Remote() || r.Mode == InPlace) && !r.Admin:
		return NeedsAdmin
	case r.Route.Remote() && r.Mode != "":
		return OnNode
	case !r.Supervision:
		return SwitchedOff
	}
	return ""
}

// branchKey is the Chat that the operation makes.
func (o *Op) branchKey() string { return cmp.Or(o.Child, o.Key) }

// lookUp claims nothing. Racing callers each read the source and the first
// commit wins, so a crash leaves nothing behind and nobody waits.
func (o *Op) lookUp(r Result) Effect {
	l := r.Ledger
	if chat, exists := l.Chat(o.branchKey()); exists && !o.Route.Remote() {
		if o.Verb != Continue {
			return o.end()
		}
		o.chat = chat
		return o.followSource()
	}
	if l.Made(o.target()) {
		return o.refuse(OwnThread, o.Thread)
	}
	if archiving(l, o.target()) {
		return o.retry()
	}
	o.hold = l.Hold(o.target())
	// A thread that one of our own Chats keeps loaded would read as held elsewhere.
	if key, bound := binder(l, o.target()); bound && o.Mode == InPlace {
		return o.refuse(ThreadBound, key)
	}
	return o.inspect((*Op).inspectedSource)
}

func (o *Op) inspectedSource(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	if reason := o.uncontinuable(r.Seen); reason != "" {
		o.blame(Verdict{Reason: reason, Subject: o.Thread})
		if o.Verb == Continue && !o.Route.Remote() {
			return o.tryToTransact((*Op).lookAgain)
		}
		return o.end()
	}
	return o.do(Effect{Kind: ReadMirror, Route: o.Route, Thread: o.Thread, Turn: o.anchor.Turn}, (*Op).readSource)
}

// lookAgain lets a refusal stand only if there is still no Chat. A rival may have
// made it since the first look, and then have used or archived the source.
func (o *Op) lookAgain(r Result) Effect {
	if r.Ledger == nil {
		o.verdict = Verdict{}
		return o.fail(r)
	}
	if _, made := r.Ledger.Chat(o.Key); made {
		o.verdict = Verdict{}
	}
	return o.end()
}

func (o *Op) readSource(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	if o.Verb == Fork && !o.anchor.began(r.Opener) {
		return o.refuse(Reverted, o.Message)
	}
	o.content, o.tail.marker = r.Content, r.Marker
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
	chat := Chat{Key: o.branchKey(), Agent: o.Agent, Locked: true, Mode: o.Mode, State: Pending, Route: o.Route, Source: o.Thread}
	if o.Mode == InPlace {
		if reason, subject := o.taken(l); reason != "" {
			return o.refuse(reason, subject)
		}
		l.PutHold(o.target(), Claim{Owner: o.Owner}) // as for a Rebind
	}
	if o.Route.Remote() || o.Mode == InPlace {
		// One commit holds the binding and the Chat, so none is seen unbound.
		chat.State, chat.Thread, chat.Marker = Ready, o.Thread, o.tail.marker
	}
	l.Put(chat)
	l.Write(chat.Key, Mirror, o.content)
	return o.end()
}
