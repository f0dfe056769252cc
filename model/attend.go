package model

// openAttend takes up a turn that Codex has begun by itself on a thread that
// this process keeps warm. Where no Chat could show it, the thread is let go,
// which stops the turn.
func (o *Op) openAttend(r Result) Effect {
	if o.open(r.Ledger) != "" || o.chat.Thread != o.Thread {
		return o.free(r)
	}
	if instead, ok := o.claim(r.Ledger, true); !ok {
		return instead
	}
	return o.connect(func(o *Op, r Result) Effect {
		switch {
		case r.failed(), r.Stale:
			o.loaded = o.chat.Thread
			return o.finish(r)
		case !r.Stirred:
			return o.end() // a Send has served it
		}
		return o.transact(func(o *Op, r Result) Effect {
			o.takeOff(r.Ledger)
			return o.serve()
		})
	})
}

// openStop serves a stop that finds no turn to interrupt, as between two turns
// of a goal. A running turn is stopped by the operation that serves it.
func (o *Op) openStop(r Result) Effect {
	if reason := o.open(r.Ledger); reason != "" {
		return o.refuse(reason, o.Key)
	}
	if o.chat.Mode == InPlace && !o.Admin {
		return o.refuse(NeedsAdmin, o.Key)
	}
	if instead, ok := o.claim(r.Ledger, true); !ok {
		return instead
	}
	if o.chat.Thread == "" || o.chat.Route.Remote() {
		return o.end()
	}
	return o.connect(func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Stirred:
			return o.refuse(ChatBusy, o.Key) // the Attend that is on its way will serve the stop
		}
		return o.pauseGoal(func(o *Op) Effect {
			if o.chat.Running() == "" {
				return o.end()
			}
			return o.settle()
		})
	})
}
