package model

// holdRelay keeps this node's own archive, and a second turn, off a thread
// while its Gateway runs a turn on it.
func (o *Op) holdRelay(r Result) Effect {
	l := r.Ledger
	if key, bound := binder(l, o.target()); bound {
		return o.refuse(ThreadBound, key)
	}
	switch {
	case l.Made(o.target()):
		return o.refuse(OwnThread, o.Thread)
	case archiving(l, o.target()):
		return o.retry()
	case live(l, l.Hold(o.target())):
		return o.refuse(ThreadActive, o.Thread)
	}
	l.PutHold(o.target(), Claim{Owner: o.Owner})
	return o.inspect((*Op).inspectedRelay)
}

func (o *Op) inspectedRelay(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	if reason := r.Seen.Unwritable(); reason != "" {
		return o.refuse(reason, o.Thread)
	}
	if o.Verb == Exec {
		return o.write(Effect{Kind: ExecTurn, Thread: o.Thread, Send: o.Send}, func(o *Op, r Result) Effect {
			if r.failed() {
				o.blameEffect(r) // it used no connection that could be retired
			}
			return o.end()
		})
	}
	return o.do(Effect{Kind: Connect, Route: o.Route}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		return o.write(Effect{Kind: Resume, Thread: o.Thread}, (*Op).resumedRelay)
	})
}

func (o *Op) resumedRelay(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	o.loaded = o.Thread
	if !r.Fresh {
		return o.refuse(HeldElsewhere, o.Thread)
	}
	if o.Compacts {
		return o.write(Effect{Kind: CompactThread, Thread: o.Thread}, (*Op).startedUnrecorded)
	}
	return o.startUnrecorded(r)
}

// askOfThread is a side question on a thread that only the Gateway has a Chat for.
func (o *Op) askOfThread(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	if reason := r.Seen.absent(); reason != "" {
		return o.refuse(reason, o.Thread)
	}
	o.chat = Chat{State: Ready, Route: o.Route, Thread: o.Thread}
	return o.do(Effect{Kind: Connect, Route: o.Route}, (*Op).observe)
}

// startedUnrecorded serves a turn on the loaded thread.
func (o *Op) startedUnrecorded(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	o.turn = turn{thread: o.loaded}
	return o.serve()
}
