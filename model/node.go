package model

import "strings"

// sendToNode runs a bound turn on the Chat's node.
func (o *Op) sendToNode(l Ledger) Effect {
	return o.followNode(l, func(o *Op) Effect {
		return o.transact(func(o *Op, r Result) Effect {
			if reason := o.spent(r.Ledger); reason != "" {
				return o.refuse(reason, o.Send)
			}
			o.takeOff(r.Ledger)
			return o.write(Effect{Kind: RunOnNode, Route: o.chat.Route, Thread: o.chat.Thread, Send: o.Send}, func(o *Op, r Result) Effect {
				// A node that owns the turn will say whether it has it.
				if r.failed() && (r.Outcome != Uncertain || !o.chat.Detached) {
					return o.lostOnNode(r)
				}
				return o.serve()
			})
		})
	})
}

// openAdopt takes up a turn whose runner is gone, with the messages that wait
// for it. The node then tells of it from its start, or says that it never ran.
func (o *Op) openAdopt(r Result) Effect {
	if o.open(r.Ledger) != "" || !o.chat.Detached || o.chat.Running() != o.Send {
		return o.end()
	}
	if instead, ok := o.claim(r.Ledger, false); !ok {
		return instead
	}
	o.turn = turn{thread: o.chat.Thread, recorded: true}
	return o.serve()
}

// askOnNode has the node answer a side question, which no record names.
func (o *Op) askOnNode() Effect {
	if reason := o.forbidden(); reason != "" {
		return o.refuse(reason, o.Key)
	}
	return o.write(Effect{Kind: RunOnNode, Route: o.chat.Route, Thread: o.chat.Thread, Send: o.Send}, func(o *Op, r Result) Effect {
		if r.failed() && r.Outcome != Uncertain {
			return o.fail(r)
		}
		o.turn = turn{thread: o.chat.Thread}
		return o.serve()
	})
}

// followNode takes in the turns that were added on the node. A node that cannot
// be read holds nothing up: the Send that follows will say why.
func (o *Op) followNode(l Ledger, then sequel) Effect {
	o.doubtFlight(l)
	o.then = then
	return o.do(Effect{Kind: ReadTail, Route: o.chat.Route, Thread: o.chat.Thread, Turn: o.chat.Marker}, func(o *Op, r Result) Effect {
		if r.failed() || r.Marker == o.chat.Marker {
			return o.then(o)
		}
		o.content = r.Content
		return o.land(tail{marker: r.Marker, arrived: strings.Join(r.Arrived, listMark)}, o.then)
	})
}

// doubtFlight closes an unfinished turn that cannot be looked for: nothing proves
// that a node has stopped, and a thread that leaves the record is not read again.
func (o *Op) doubtFlight(l Ledger) {
	flight := o.chat.Flight
	if o.chat.Running() == "" {
		return
	}
	o.chat.Flight, o.chat.Attending = "", ""
	l.Put(o.chat)
	if fate, _ := l.Sent(o.Key, flight); fate == InFlight {
		l.Deliver(o.Key, flight, Uncertain)
	}
	o.settleSteers(l)
}

// lostOnNode ends a turn whose end was not heard. Short of the node's word that
// the message did not run, it is uncertain.
func (o *Op) lostOnNode(r Result) Effect {
	o.blameEffect(r)
	read := tail{marker: o.chat.Marker, fate: Undelivered}
	if r.Outcome == Uncertain {
		read.fate = Uncertain
	}
	o.content = r.Content
	return o.land(read, (*Op).end)
}
