package model

// MaxOutbox is how many messages may wait for one Chat's running turn.
const MaxOutbox = 64

// enqueue stores a message for the operation that runs the Chat's turn. It
// takes no claim and writes nothing to Codex.
func (o *Op) enqueue(l Ledger) Effect {
	fate, _ := l.Sent(o.Key, o.Send)
	switch {
	case o.chat.Running() == "":
		return o.retry() // the turn has yet to begin, and may never
	case fate != "" && fate != Undelivered:
		return o.refuse(ChatBusy, o.Key)
	case len(l.Outbox(o.Key)) >= MaxOutbox:
		return o.refuse(OutboxFull, o.Key)
	}
	l.Enqueue(o.Key, Waiting{Send: o.Send, Steer: o.When == IntoTurn, Admin: o.Admin})
	return o.refuse(Enqueued, o.Send)
}

// steer writes the oldest stored steer into the running turn. A turn that is in
// no record gets its steers from the driver.
func (o *Op) steer(r Result) Effect {
	if !o.turn.recorded {
		return o.write(Effect{Kind: SteerTurn, Thread: o.turn.thread, Content: r.Content}, (*Op).wroteInTurn)
	}
	return o.tryToTransact(func(o *Op, r Result) Effect {
		if r.Ledger == nil || o.turn.stopped {
			return o.serve()
		}
		for _, waiting := range r.Ledger.Outbox(o.Key) {
			switch {
			case waiting.Fate != Queued || !waiting.Steer:
			case o.Admin && !waiting.Admin:
				// In this turn it would have an admin's tools, so it gets one of its own.
				waiting.Steer = false
				r.Ledger.Enqueue(o.Key, waiting)
			default:
				o.turn.steering = waiting.Send
				r.Ledger.Deliver(o.Key, waiting.Send, InFlight)
				return o.write(Effect{Kind: SteerTurn, Thread: o.turn.thread, Send: waiting.Send}, (*Op).steered)
			}
		}
		return o.serve()
	})
}

func (o *Op) steered(r Result) Effect {
	switch r.Outcome {
	case Uncertain:
		return o.lost(r)
	case Accepted:
		o.turn.steering = ""
		return o.steer(Result{})
	}
	// It came too late for this turn, or this turn takes none, so it follows.
	return o.tryToTransact(func(o *Op, r Result) Effect {
		if r.Ledger != nil {
			for _, waiting := range r.Ledger.Outbox(o.Key) {
				if waiting.Send == o.turn.steering {
					waiting.Steer = false
					r.Ledger.Enqueue(o.Key, waiting)
				}
			}
		}
		o.turn.steering = ""
		return o.steer(Result{})
	})
}

// settleSteers gives a fate to each steer that left and was not found. Codex
// drops those that it has not yet given the model when a turn is interrupted.
func (o *Op) settleSteers(l Ledger) {
	var fate Delivery = Uncertain
	if o.turn.ended {
		fate = Undelivered
	}
	for _, waiting := range l.Outbox(o.Key) {
		if waiting.Fate == InFlight {
			l.Deliver(o.Key, waiting.Send, fate)
		}
	}
}

// passOn ends the operation's own turn. After a good end the claim goes to the
// oldest queued message; after any other, the user decides what to send again.
func (o *Op) passOn(l Ledger) {
	queue := l.Outbox(o.Key)
	if len(queue) > 0 && o.turn.completed && !o.turn.stopped && o.verdict.Reason == "" {
		o.verdict.Next = queue[0]
		return
	}
	o.dropQueue(l)
	// Nothing more will be taken from the outbox, so nobody may add to it.
	o.chat.Claim.Brief = true
}

// dropQueue ends the wait of the messages whose turn will not come.
func (o *Op) dropQueue(l Ledger) {
	for _, waiting := range l.Outbox(o.chat.Key) {
		if waiting.Fate == Queued {
			l.Deliver(o.chat.Key, waiting.Send, Undelivered)
		}
	}
}
