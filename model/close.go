package model

// openAbandon removes a Chat that never had a binding.
func (o *Op) openAbandon(r Result) Effect {
	switch reason := o.open(r.Ledger); {
	case reason == NoChat:
		return o.refuse(reason, o.Key)
	case o.chat.State == Ready && o.chat.Locked:
		return o.refuse(ChatLocked, o.Key)
	case o.chat.State == Ready:
		return o.refuse(HasBinding, o.Key)
	}
	if instead, ok := o.claim(r.Ledger, true); !ok {
		return instead
	}
	return o.remove(r)
}

// openClose is the way out of every state. It needs nothing of Codex or of a
// node, since a Chat may be closed just because those are gone.
func (o *Op) openClose(r Result) Effect {
	switch reason := o.open(r.Ledger); {
	case reason == NoChat:
		return o.refuse(reason, o.Key)
	case !o.Admin && (!o.chat.Locked || o.chat.Route.Remote()):
		return o.refuse(NeedsAdmin, o.Key)
	}
	if instead, ok := o.claim(r.Ledger, true); !ok {
		return instead
	}
	if o.chat.Thread == "" || o.chat.Route.Remote() {
		return o.remove(r)
	}
	o.loaded = o.chat.Thread
	return o.unload(func(o *Op) Effect { return o.transact((*Op).remove) })
}

// remove takes the Chat out of the store. The threads that were made for it go
// back to the catalog, but for those that a Delete leaves in an agent's own home.
func (o *Op) remove(r Result) Effect {
	l := r.Ledger
	bindings := l.Bindings(o.Key)
	l.Remove(o.Key)
	for _, b := range bindings {
		switch _, bound := binder(l, b.Place()); {
		case bound || !l.Made(b.Place()):
		case o.Verb == Delete && b.Private:
			l.Condemn(b)
		default:
			l.UnmarkMade(b.Place())
		}
	}
	// A non-ready fork's thread is never archived: nothing proves it quiet.
	if o.chat.Intent == "" || o.chat.State == Initializing {
		return o.end()
	}
	o.takeIntent(l)
	return o.do(Effect{Kind: Connect, Route: o.chat.Route}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.end()
		}
		return o.compensate((*Op).end)
	})
}

// openErase deletes a thread that only a deleted Chat had.
func (o *Op) openErase(r Result) Effect {
	l := r.Ledger
	if !l.Condemned(o.target()) {
		return o.end()
	}
	if users := l.Users(o.target()); len(users) > 0 {
		return o.refuse(ThreadBound, users[0].Key)
	}
	if live(l, l.Hold(o.target())) {
		return o.refuse(ThreadActive, o.Thread)
	}
	o.takeHold(l, o.target())
	return o.inspect(func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Seen.Missing:
			return o.transact((*Op).erased)
		case r.Seen.busy() != "":
			return o.refuse(r.Seen.busy(), o.Thread)
		}
		return o.write(Effect{Kind: DeleteThread, Thread: o.Thread}, func(o *Op, r Result) Effect {
			if r.failed() {
				return o.fail(r)
			}
			return o.transact((*Op).erased)
		})
	})
}

func (o *Op) erased(r Result) Effect {
	r.Ledger.UnmarkMade(o.target())
	return o.end()
}
