package model

import "strings"

// turn is what an operation knows of the turn that it runs or attends.
type turn struct {
	thread string
	// recorded means that the Chat's record names the turn, where that of a side
	// question or a relay is in no record.
	recorded bool
	// steering is the stored steer that is being written.
	steering string
	// reported means that Codex has shown the message that began the turn.
	reported bool
	stopped  bool
	// ended means that the operation saw the end, and completed that it was a good one.
	ended, completed bool
	// missed means that another turn may have come before it.
	missed bool
}

// serve waits for the turn's next news. Whoever has the Chat's claim makes
// every write for its turn, so others' answers, steers and stops come this way.
func (o *Op) serve() Effect {
	return o.do(Effect{Kind: AwaitTurn, Thread: o.turn.thread}, (*Op).heard)
}

func (o *Op) heard(r Result) Effect {
	if r.failed() {
		return o.lost(r)
	}
	switch r.News {
	case Reported:
		return o.noteReported(r)
	case Answered:
		o.content = r.Content
		return o.reply()
	case Cancelled:
		o.turn.stopped, o.content = true, r.Content
		return o.pauseGoal((*Op).reply)
	case Steered:
		return o.steer(r)
	case Stopped:
		o.turn.stopped = true
		return o.pauseGoal((*Op).interrupt)
	case Closing:
		if o.turn.recorded && o.chat.Detached {
			return o.refuse(Left, o.Key)
		}
		o.turn.stopped = true
		return o.interrupt()
	}
	o.turn.ended, o.turn.completed, o.turn.missed = true, r.Completed, r.Missed
	o.tail, o.content = tail{marker: r.Marker, arrived: strings.Join(r.Arrived, listMark), fate: Delivered}, r.Content
	if r.Commands {
		// Codex leaves the commands of an interrupted turn running.
		return o.do(Effect{Kind: EndCommands, Thread: o.turn.thread}, func(o *Op, r Result) Effect {
			if r.Outcome == Uncertain {
				return o.lost(r)
			}
			return o.afterTurn()
		})
	}
	return o.afterTurn()
}

// noteReported records that a stored message has reached the thread. A store
// that fails now must not leave the running turn unattended.
func (o *Op) noteReported(r Result) Effect {
	if !o.turn.recorded {
		return o.serve()
	}
	o.turn.reported = o.turn.reported || r.Send == o.chat.Flight
	o.tail.arrived, o.content = r.Send, r.Content
	return o.tryToTransact(func(o *Op, r Result) Effect {
		if r.Ledger != nil && o.deliverArrived(r.Ledger) {
			r.Ledger.Write(o.Key, Provenance, o.content)
		}
		o.tail, o.content = tail{}, nil
		return o.serve()
	})
}

// wroteInTurn goes on after a write that Codex may refuse with no harm done, as
// when the turn has just ended.
func (o *Op) wroteInTurn(r Result) Effect {
	if r.Outcome == Uncertain {
		return o.lost(r)
	}
	return o.serve()
}

// pauseGoal comes before an interrupt or a cancel, after which a goal would go on.
func (o *Op) pauseGoal(then sequel) Effect {
	if !o.turn.recorded && o.Verb != Stop || o.chat.Route.Remote() {
		return then(o)
	}
	o.then = then
	return o.do(Effect{Kind: ReadGoal, Thread: o.chat.Thread}, func(o *Op, r Result) Effect {
		if !r.Found {
			return o.then(o)
		}
		return o.do(Effect{Kind: PauseGoal, Thread: o.chat.Thread}, func(o *Op, r Result) Effect {
			switch {
			case r.failed() && o.Verb == Stop:
				return o.fail(r)
			case r.Outcome == Uncertain:
				o.content = nil
				return o.lost(r)
			}
			return o.then(o)
		})
	})
}

func (o *Op) reply() Effect {
	answer := o.content
	o.content = nil
	return o.do(Effect{Kind: Reply, Thread: o.turn.thread, Content: answer}, (*Op).wroteInTurn)
}

func (o *Op) interrupt() Effect {
	return o.do(Effect{Kind: InterruptTurn, Thread: o.turn.thread}, (*Op).wroteInTurn)
}

func (o *Op) afterTurn() Effect {
	switch {
	case !o.turn.recorded:
		return o.end()
	case o.chat.Route.Remote():
		// Turns that were added on the node may lie before this one.
		o.tail.marker = o.chat.Marker
	case !o.turn.reported, o.shared, o.turn.missed:
		// Only the thread can say whether a message that Codex never
		// reported is there, or whether another turn got in before it.
		return o.catchUp((*Op).end)
	}
	return o.land(o.tail, (*Op).end)
}

// lost looks for a turn whose connection failed under it. If it cannot be
// settled now, it stays in the record for the next operation to settle.
func (o *Op) lost(r Result) Effect {
	switch {
	case o.chat.Route.Remote() && o.turn.recorded:
		return o.lostOnNode(r)
	case !o.turn.recorded:
		o.blameEffect(r)
		return o.retire((*Op).end)
	}
	o.blame(Verdict{Reason: Uncertain, Err: r.Err})
	return o.retire((*Op).settle)
}
