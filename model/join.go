package model

// The operations on a turn that another client runs on Thread, in Codex's
// daemon. Each has a connection of its own, which closes when it ends, so there
// is nothing to give up. Turn, if set, is the only turn that they may touch.
const (
	// Join listens to the turn. With DryRun it only names it.
	Join Verb = "join"
	// Answer settles the turn's request that Message names. It is refused as
	// NoTurn if no turn waits for that any more.
	Answer Verb = "answer"
	// Halt stops the turn, and those of the threads that it has spawned.
	Halt Verb = "halt"
)

// The effects of those operations. Rejoin, ReplyJoined and InterruptJoined are writes.
const (
	// Visit connects to the daemon and reads Thread: Seen, and Turn if the thread
	// or one that it has spawned is running there.
	Visit Kind = "visit"
	// FindRunning names the next of those threads that is running: Thread, Turn.
	// It never fails.
	FindRunning Kind = "find-running"
	// Rejoin subscribes to Thread. Codex refuses if it would have to load it.
	Rejoin Kind = "rejoin"
	// Listen passes on what the subscriptions tell, for as long as the caller
	// wants. Found means that another of the threads has begun to run.
	Listen Kind = "listen"
	// FindRequest says whether the named request is waiting: Found.
	FindRequest Kind = "find-request"
	// ReplyJoined sends the caller's answer to that request.
	ReplyJoined Kind = "reply-joined"
	// AwaitSettled waits until Codex has settled it: Found, unless that was by
	// another's answer; Blind if nothing shows whose it was; and Thread and Turn
	// if the answer also stops that turn.
	AwaitSettled Kind = "await-settled"
	// InterruptJoined stops Turn, and is accepted if that has just ended.
	InterruptJoined Kind = "interrupt-joined"
)

// MayJoin says why the caller may not touch another client's turn, if it may
// not. For a thread on a node the rest is decided there, by that node's machine.
func MayJoin(r Request) Reason {
	switch {
	case !r.Admin:
		return NeedsAdmin
	case !r.Supervision:
		return SwitchedOff
	case r.Sandboxed:
		return Sandboxed
	}
	return ""
}

// openJoin leaves our own turns to the operations that run them. An answer
// holds the thread, since Codex does not tell two who answer which has won.
func (o *Op) openJoin(r Result) Effect {
	l := r.Ledger
	for _, c := range l.Users(o.target()) {
		if c.Thread == o.Thread && live(l, c.Claim) && !c.Claim.Brief {
			return o.refuse(ChatBusy, c.Key)
		}
	}
	switch hold := l.Hold(o.target()); {
	case live(l, hold) && !hold.Brief:
		return o.refuse(HeldElsewhere, o.Thread)
	case o.Verb != Answer:
	case live(l, hold):
		return o.retry()
	default:
		o.takeHold(l, o.target())
	}
	return o.do(Effect{Kind: Visit, Route: o.Route, Thread: o.Thread}, (*Op).visited)
}

func (o *Op) visited(r Result) Effect {
	switch {
	case r.failed():
		return o.fail(r)
	case r.Seen.Held:
		return o.refuse(HeldElsewhere, o.Thread)
	case r.Turn == "", o.Turn != "" && o.Turn != r.Turn:
		return o.refuse(NoTurn, o.Thread)
	}
	o.verdict.Subject = r.Turn
	switch {
	case o.DryRun:
		return o.end()
	case o.Verb != Halt:
		return o.rejoinNext()
	}
	// A goal would begin the next turn at once.
	return o.do(Effect{Kind: ReadGoal, Thread: o.Thread}, func(o *Op, r Result) Effect {
		if !r.Found {
			return o.haltNext(Result{})
		}
		return o.write(Effect{Kind: PauseGoal, Thread: o.Thread}, (*Op).haltNext)
	})
}

func (o *Op) haltNext(last Result) Effect {
	if last.failed() {
		return o.fail(last)
	}
	return o.do(Effect{Kind: FindRunning}, func(o *Op, r Result) Effect {
		switch {
		case r.Thread == "":
			return o.end()
		case r.Turn == "":
			return o.refuse(DescendantActive, r.Thread) // its first turn has no id yet
		}
		return o.write(Effect{Kind: InterruptJoined, Thread: r.Thread, Turn: r.Turn}, (*Op).haltNext)
	})
}

func (o *Op) rejoinNext() Effect {
	return o.do(Effect{Kind: FindRunning}, func(o *Op, r Result) Effect {
		switch {
		case r.Thread != "":
			o.turn.thread = r.Thread
			return o.write(Effect{Kind: Rejoin, Thread: r.Thread}, (*Op).rejoined)
		case o.Verb == Answer:
			return o.do(Effect{Kind: FindRequest}, (*Op).foundRequest)
		}
		return o.do(Effect{Kind: Listen}, (*Op).listened)
	})
}

// rejoined goes on without a spawned thread that has just been unloaded, or is
// too new to be resumed. Codex subscribes every client to a new one by itself.
func (o *Op) rejoined(r Result) Effect {
	if r.failed() && (r.Outcome != Refused || o.turn.thread == o.Thread) {
		return o.fail(r)
	}
	return o.rejoinNext()
}

// listened sends nothing as it leaves: any reply would settle a request for the terminal too.
func (o *Op) listened(r Result) Effect {
	if r.Found {
		return o.rejoinNext()
	}
	return o.finish(r)
}

func (o *Op) foundRequest(r Result) Effect {
	switch {
	case r.failed():
		return o.fail(r)
	case !r.Found:
		return o.refuse(NoTurn, o.Thread)
	}
	return o.write(Effect{Kind: ReplyJoined}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		return o.do(Effect{Kind: AwaitSettled}, (*Op).settledRequest)
	})
}

func (o *Op) settledRequest(r Result) Effect {
	switch o.verdict.Unconfirmed = r.Blind; {
	case r.failed():
		o.blame(Verdict{Reason: Uncertain, Err: r.Err})
	case !r.Found:
		return o.refuse(NoTurn, o.Thread)
	case r.Turn != "":
		return o.write(Effect{Kind: InterruptJoined, Thread: r.Thread, Turn: r.Turn}, (*Op).finish)
	}
	return o.end()
}
