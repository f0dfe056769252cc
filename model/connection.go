package model

// connect leases the Chat's connection, with its thread either warm on that
// very connection or not loaded by this process at all.
func (o *Op) connect(next step) Effect {
	return o.do(Effect{Kind: Connect, Route: o.chat.Route, Thread: o.chat.Thread}, next)
}

// reconnect lets go of the Chat's thread and goes on with again. Other Chats'
// turns may keep a retired connection open, and with it the thread's writer
// lock, for a long time yet.
func (o *Op) reconnect(again sequel) Effect {
	o.loaded = o.chat.Thread
	return o.unload(again)
}

// retire gives up the connection, and with it whatever it has loaded.
func (o *Op) retire(then sequel) Effect {
	o.loaded, o.then = "", then
	return o.do(Effect{Kind: Retire}, func(o *Op, _ Result) Effect { return o.then(o) })
}

// unload gives up the loaded thread, and first the threads that it spawned. A
// turn that ran on would have nobody to ask or to report to, so it is stopped.
func (o *Op) unload(then sequel) Effect {
	o.leaving, o.loaded, o.unloaded = o.loaded, "", then
	return o.leaveNext()
}

func (o *Op) leaveNext() Effect {
	return o.do(Effect{Kind: FindLoaded, Thread: o.leaving}, func(o *Op, r Result) Effect {
		switch {
		case r.Thread == "":
			then := o.unloaded
			o.leaving, o.unloaded = "", nil
			return then(o)
		case r.Turn != "":
			return o.do(Effect{Kind: InterruptTurn, Thread: r.Thread, Turn: r.Turn}, (*Op).left)
		}
		return o.do(Effect{Kind: Unsubscribe, Thread: r.Thread}, (*Op).left)
	})
}

func (o *Op) left(r Result) Effect {
	if r.failed() {
		// Closing the connection lets go too, in the end.
		return o.retire((*Op).leaveNext)
	}
	return o.leaveNext()
}
