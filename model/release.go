package model

// openRelease frees the Chat's thread for another Codex process.
func (o *Op) openRelease(r Result) Effect {
	switch reason := o.open(r.Ledger); {
	case reason != "":
		return o.refuse(reason, o.Key)
	case o.chat.Route.Remote() && !o.Owned:
		return o.refuse(OnNode, o.Key)
	case o.chat.Thread == "":
		return o.refuse(Unbound, o.Key)
	}
	if instead, ok := o.claim(r.Ledger, true); !ok {
		return instead
	}
	if o.chat.Route.Remote() {
		return o.awaitUnlock() // a node lets go after each turn
	}
	o.loaded = o.chat.Thread
	return o.unload((*Op).awaitUnlock)
}

func (o *Op) awaitUnlock() Effect {
	return o.do(Effect{Kind: AwaitUnlock, Route: o.chat.Route, Thread: o.chat.Thread}, func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Seen.Held:
			return o.refuse(HeldElsewhere, o.chat.Thread)
		}
		return o.end()
	})
}

// free takes the claim of the thread's Chat. Another process may have deleted,
// reset or rebound that Chat, and then a hold keeps new users off instead.
func (o *Op) free(r Result) Effect {
	l := r.Ledger
	switch key, bound := binder(l, o.target()); {
	case bound:
		o.chat, _ = l.Chat(key)
		if instead, ok := o.claim(l, true); !ok {
			return instead
		}
	case live(l, l.Hold(o.target())):
		return o.refuse(ThreadActive, o.Thread)
	default:
		l.PutHold(o.target(), Claim{Owner: o.Owner, Brief: true})
	}
	o.loaded = o.Thread
	return o.end()
}
