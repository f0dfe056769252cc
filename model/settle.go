package model

// openSync brings in the turns that other clients added, and settles a Send
// whose runner is gone. A Chat that is in use is left to its user.
func (o *Op) openSync(r Result) Effect {
	l := r.Ledger
	if reason := o.open(l); reason != "" {
		return o.refuse(reason, o.Key)
	}
	if o.chat.Thread == "" || live(l, o.chat.Claim) {
		return o.end()
	}
	if o.chat.Route.Remote() {
		o.doubtFlight(l)
		return o.end()
	}
	o.chat.Claim = Claim{Owner: o.Owner, Brief: true}
	l.Put(o.chat)
	return o.settle()
}

// doubtFlight closes a node Chat's unfinished Send. A node's resume command
// leaves no id by which to look for the message.
func (o *Op) doubtFlight(l Ledger) {
	if flight := o.chat.Flight; flight != "" {
		o.chat.Flight = ""
		l.Put(o.chat)
		l.Deliver(o.Key, flight, Uncertain)
	}
}

// settle reads the thread over a connection that is known to work.
func (o *Op) settle() Effect {
	return o.do(Effect{Kind: Connect, Route: o.chat.Route, Thread: o.chat.Thread}, func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case o.chat.Flight == "":
			return o.catchUp((*Op).end)
		}
		return o.awaitQuiet(func(o *Op) Effect { return o.catchUp((*Op).end) })
	})
}

// awaitQuiet goes on once no earlier runner can still write the thread. Only
// then does the absence of a message mean that it was not delivered.
func (o *Op) awaitQuiet(then func(*Op) Effect) Effect {
	o.then = then
	return o.do(Effect{Kind: AwaitQuiet, Thread: o.chat.Thread, Send: o.chat.Flight}, (*Op).awaitedQuiet)
}

func (o *Op) awaitedQuiet(r Result) Effect {
	switch {
	case r.failed():
		return o.fail(r)
	case r.Seen.absent() != "":
		return o.refuse(r.Seen.absent(), o.chat.Thread)
	case r.Seen.Active && r.Turn != "" && !o.interrupted:
		// A shared App Server outlives its clients, and nobody is left to
		// answer this turn's requests.
		o.interrupted = true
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

// catchUp appends the turns after the marker and settles the Send in flight.
func (o *Op) catchUp(then func(*Op) Effect) Effect {
	o.then = then
	return o.do(Effect{Kind: ReadTail, Thread: o.chat.Thread, Turn: o.chat.Marker, Send: o.chat.Flight}, (*Op).readTail)
}

func (o *Op) readTail(r Result) Effect {
	switch {
	case r.failed():
		return o.fail(r)
	case r.Seen.Active && !o.served && (o.Verb != Sync || o.chat.Flight != ""):
		// Codex would steer a new message into that turn.
		return o.refuse(ThreadActive, o.chat.Thread)
	case r.Marker == o.chat.Marker && o.chat.Flight == "":
		return o.then(o)
	}
	o.marker, o.fate = r.Marker, Undelivered
	// The model will get a message that Codex has kept, shown or not.
	if o.unshown = r.Kept; r.Found || o.unshown {
		o.fate = Delivered
	}
	return o.transact((*Op).importTail)
}

func (o *Op) importTail(r Result) Effect {
	l, flight := r.Ledger, o.chat.Flight
	o.chat.Flight, o.chat.Marker, o.chat.Refreshed, o.refreshed = "", o.marker, "", ""
	o.chat.Claim.Brief = o.Verb == Sync
	l.Put(o.chat)
	if flight != "" {
		l.Deliver(o.Key, flight, o.fate)
	}
	l.Write(o.Key, Turns)
	if o.unshown {
		l.Write(o.Key, Unshown)
	}
	// Codex shows all that a killed process wrote only once it has loaded the
	// thread, so these turns may hold a message that had counted as undelivered.
	fate, _ := l.Sent(o.Key, o.Send)
	o.fate, o.unshown = "", false
	switch {
	case o.verdict.Reason == Uncertain:
		o.verdict.Reason = Failed // this operation's own Send is in doubt no more
	case o.Verb == Send && fate == Delivered && !o.departed:
		return o.refuse(Repeated, o.Send)
	}
	return o.then(o)
}
