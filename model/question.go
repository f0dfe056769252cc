package model

// openQuestion answers a side question on an ephemeral thread. It takes no
// claim and adds nothing to the log, so it can run beside the Chat's own turn.
func (o *Op) openQuestion(r Result) Effect {
	if o.Key == "" {
		return o.inspect((*Op).askOfThread)
	}
	if reason := o.open(r.Ledger); reason != "" {
		return o.refuse(reason, o.Key)
	}
	if o.chat.Route.Remote() {
		return o.askOnNode()
	}
	connect := Effect{Kind: Connect, Route: o.chat.Route}
	if o.chat.State == Ready {
		return o.do(connect, (*Op).observe)
	}
	// With no thread to fork, the context is what a first turn would get.
	return o.do(connect, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		return o.pin()
	})
}

func (o *Op) startedSide(r Result) Effect {
	return o.prepareSide(r, InjectMirror)
}

func (o *Op) forkedSide(r Result) Effect {
	return o.prepareSide(r, Refresh)
}

func (o *Op) prepareSide(r Result, injection Kind) Effect {
	if r.failed() {
		return o.fail(r)
	}
	o.loaded = r.Thread
	return o.write(Effect{Kind: injection, Thread: o.loaded}, (*Op).startUnrecorded)
}

// startUnrecorded starts a turn on the loaded thread, which is given up after it.
func (o *Op) startUnrecorded(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	return o.write(Effect{Kind: StartTurn, Thread: o.loaded, Send: o.Send}, (*Op).startedUnrecorded)
}
