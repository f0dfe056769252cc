package model

import (
	"slices"
	"strings"
)

// tail is what has been read of a thread and waits for its commit.
type tail struct {
	marker string
	// arrived lists the client ids of its user messages.
	arrived string
	// fate is that of the Send in flight, unless it is among those.
	fate Delivery
	// unshown means that only the rollout has that Send.
	unshown bool
	// interrupted means that an earlier runner's turn has been told to stop.
	interrupted bool
}

// openSync brings in the turns that other clients added, and settles a turn
// whose runner is gone. A Chat that is in use is left to its user.
func (o *Op) openSync(r Result) Effect {
	l := r.Ledger
	switch reason := o.open(l); {
	case reason != "":
		return o.refuse(reason, o.Key)
	case o.rivalled(l), o.chat.Detached:
		return o.end()
	case o.chat.Thread == "":
		return o.followSource()
	}
	o.claim(l, true)
	if o.chat.Route.Remote() {
		return o.followNode(l, (*Op).end)
	}
	return o.settle()
}

// settle reads the thread over a connection that is known to work.
func (o *Op) settle() Effect {
	return o.connect(func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Stale:
			return o.reconnect((*Op).settle)
		case o.chat.Running() == "":
			return o.catchUp((*Op).end)
		}
		return o.awaitQuiet(func(o *Op) Effect { return o.catchUp((*Op).end) })
	})
}

// awaitQuiet goes on once no earlier runner can still write the thread. Only
// then does the absence of a message mean that it was not delivered.
func (o *Op) awaitQuiet(then sequel) Effect {
	o.then = then
	return o.do(Effect{Kind: AwaitQuiet, Thread: o.chat.Thread, Send: o.chat.Flight}, (*Op).awaitedQuiet)
}

func (o *Op) awaitedQuiet(r Result) Effect {
	switch {
	case r.failed():
		return o.fail(r)
	case r.Seen.absent() != "":
		return o.refuse(r.Seen.absent(), o.chat.Thread)
	case r.Seen.Active && r.Turn != "" && !o.tail.interrupted:
		// A shared App Server outlives its clients, and nobody is left to
		// answer this turn's requests.
		o.tail.interrupted = true
		return o.write(Effect{Kind: InterruptTurn, Thread: o.chat.Thread, Turn: r.Turn}, func(o *Op, r Result) Effect {
			if r.Outcome == Uncertain {
				return o.fail(r)
			}
			return o.awaitQuiet(o.then)
		})
	case r.Seen.busy() != "":
		return o.refuse(r.Seen.busy(), o.chat.Thread)
	case o.cold && r.Seen.Errored:
		// Codex does not reload a thread whose last turn failed, so a resume
		// would apply no configuration and only put off its unloading.
		return o.refuse(KeptInError, o.chat.Thread)
	}
	return o.then(o)
}

// catchUp appends the turns after the marker and settles the turn in the record.
func (o *Op) catchUp(then sequel) Effect {
	o.then = then
	return o.do(Effect{Kind: ReadTail, Thread: o.chat.Thread, Turn: o.chat.Marker, Send: o.chat.Flight}, (*Op).readTail)
}

func (o *Op) readTail(r Result) Effect {
	unsettled := o.chat.Running() != ""
	switch {
	case r.failed():
		return o.fail(r)
	case r.Seen.Active && o.mindsRunningTurn(unsettled):
		return o.refuse(ThreadActive, o.chat.Thread)
	case r.Marker == o.chat.Marker && !unsettled:
		return o.then(o)
	}
	read := tail{marker: r.Marker, arrived: strings.Join(r.Arrived, listMark), fate: Undelivered, unshown: r.Kept}
	switch {
	case r.Kept:
		// The model will get a message that Codex has kept, shown or not.
		read.fate = Delivered
	case r.Blind && !o.turn.ended:
		read.fate = Uncertain
	}
	o.content = r.Content
	return o.land(read, o.then)
}

// mindsRunningTurn reports whether a turn that is running keeps the operation
// from going on.
func (o *Op) mindsRunningTurn(unsettled bool) bool {
	switch {
	case o.turn.ended:
		return false // it is the next one
	case o.Verb == Send && !o.shared && !o.turn.recorded:
		// No other client can reach a private App Server, so Codex began it. The
		// message joins it, as one typed in Codex would.
		return false
	}
	return o.Verb != Sync || unsettled
}

// land commits what was read, and with it the end of the turn in the record.
func (o *Op) land(read tail, then sequel) Effect {
	o.tail, o.then = read, then
	return o.transact((*Op).commitTail)
}

func (o *Op) commitTail(r Result) Effect {
	l, flight := r.Ledger, o.chat.Flight
	o.deliverArrived(l)
	// Codex has shown a message that is delivered already, so only a thread that
	// can be seen whole takes that back.
	fate, _ := l.Sent(o.Key, flight)
	if flight != "" && !o.hasArrived(flight) && (fate != Delivered || o.tail.fate != Uncertain) {
		fate = o.tail.fate
		l.Deliver(o.Key, flight, fate)
	}
	l.Write(o.Key, Turns, o.content)
	if o.tail.unshown {
		l.Write(o.Key, Unshown, o.content)
	}
	o.chat.Flight, o.chat.Attending, o.chat.Marker, o.chat.Refreshed = "", "", o.tail.marker, ""
	o.chat.Detached = false
	o.tail, o.content, o.refreshed = tail{}, nil, ""
	o.settleSteers(l)
	if o.turn.recorded {
		o.passOn(l)
	} else {
		o.chat.Claim.Brief = o.Verb != Send && o.Verb != Compact
	}
	l.Put(o.chat)

	if o.verdict.Reason == Uncertain && fate != Uncertain {
		o.verdict.Reason = Failed // this operation's own Send is in doubt no more
	}
	// Codex shows all that a killed process wrote only once it has loaded the
	// thread, so these turns may hold a message that had counted as undelivered.
	if reason := o.spent(l); reason != "" && !o.turn.recorded {
		return o.refuse(reason, o.Send)
	}
	return o.then(o)
}

func (o *Op) hasArrived(send string) bool {
	return slices.Contains(strings.Split(o.tail.arrived, listMark), send)
}

// deliverArrived counts each stored message that the thread shows as delivered,
// whatever was thought of it before, and reports whether there was one.
func (o *Op) deliverArrived(l Ledger) (found bool) {
	for send := range strings.SplitSeq(o.tail.arrived, listMark) {
		if fate, _ := l.Sent(o.Key, send); fate != "" {
			l.Deliver(o.Key, send, Delivered)
			found = true
		}
	}
	return found
}
