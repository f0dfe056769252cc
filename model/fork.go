package model

// classify routes a message fork by where the message came from, before any
// thread is read.
func (o *Op) classify(r Result) Effect {
	l := r.Ledger
	if reason := o.open(l); reason != "" {
		return o.refuse(reason, o.Key)
	}
	anchor := l.Anchor(o.Key, o.Message)
	switch {
	case o.chat.Route.Remote():
		return o.refuse(OnNode, o.Key)
	case !anchor.Found:
		return o.refuse(NoMessage, o.Message)
	case !anchor.User:
		return o.refuse(NotUserMessage, o.Message)
	case anchor.Steered:
		return o.refuse(SteeredMessage, o.Message)
	case anchor.Turn == "":
		return o.refuse(NoProvenance, o.Message)
	}
	o.anchor = anchor
	// In the other modes the Chat's thread has the source's own turns.
	if anchor.Imported && o.chat.Mode == "" {
		o.Agent, o.Route, o.Thread = o.chat.Agent, o.chat.Route, o.chat.Source
		return o.lookUp(r)
	}
	if o.chat.Thread == "" {
		return o.refuse(Unbound, o.Key)
	}
	return o.do(Effect{Kind: Connect, Route: o.chat.Route}, (*Op).observe)
}

// observe reads the durable model and provider of the Chat's thread.
func (o *Op) observe(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	o.policy = r.Policy
	return o.do(Effect{Kind: Observe, Thread: o.chat.Thread, Turn: o.anchor.Turn}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		o.selection, o.lineage = r.Selection, r.Lineage
		switch {
		case o.Verb == Ask:
			return o.write(Effect{Kind: ForkSide, Thread: o.chat.Thread, Selection: o.selection}, (*Op).forkedSide)
		case !o.anchor.began(r.Opener):
			return o.refuse(Reverted, o.Message)
		case o.Tools != "" && o.Tools != r.Tools:
			return o.refuse(OtherTools, o.chat.Thread)
		}
		return o.transact((*Op).initialize)
	})
}

// initialize stores the child before the fork, so that a lost reply leaves a
// record that says so. From here on o.chat is the child.
func (o *Op) initialize(r Result) Effect {
	l, parent := r.Ledger, o.chat
	if child, exists := l.Chat(o.Child); exists {
		// A repeated request gets the outcome of the first.
		if reason := unfinished(l, child); reason != "" {
			return o.refuse(reason, o.Child)
		}
		return o.end()
	}
	if now, _ := l.Chat(o.Key); now.Thread != parent.Thread || l.Anchor(o.Key, o.Message).Turn != o.anchor.Turn {
		return o.retry() // an unlocked parent was reset, rebound or deleted
	}
	if archiving(l, o.place(parent.Source)) {
		return o.retry()
	}
	o.chat = Chat{
		Key: o.Child, Agent: parent.Agent, Locked: parent.Locked, State: Initializing,
		Route: parent.Route, Source: parent.Source, Claim: Claim{Owner: o.Owner},
	}
	if parent.Mode != "" {
		o.chat.Mode = Full
	}
	l.Put(o.chat)
	l.Write(o.Child, Prefix, nil)
	return o.write(Effect{Kind: ForkThread, Thread: parent.Thread, Turn: o.anchor.Turn, Selection: o.selection}, (*Op).forked)
}

func (o *Op) forked(r Result) Effect {
	if r.failed() {
		return o.rollBack(r)
	}
	if r.Thread == "" || r.Thread == o.lineage.Parent || r.Thread == o.chat.Source {
		// Not a fresh thread, so nothing here may be written or archived.
		o.blame(Verdict{Reason: WrongCut, Subject: o.Child})
		return o.retire((*Op).discard)
	}
	o.loaded = r.Thread
	if r.Selection != o.selection {
		o.blame(Verdict{Reason: WrongSelection, Subject: r.Thread})
	}
	return o.transact(func(o *Op, r Result) Effect {
		if len(r.Ledger.Users(o.place(o.loaded))) > 0 {
			o.blame(Verdict{Reason: WrongCut, Subject: o.Child})
			return o.retire((*Op).discard)
		}
		if !o.recordIntent(r.Ledger) {
			return o.discard()
		}
		return o.do(Effect{Kind: ReadBack, Thread: o.loaded}, (*Op).readBack)
	})
}

func (o *Op) readBack(r Result) Effect {
	switch {
	case r.failed():
		return o.rollBack(r)
	case r.Lineage.Parent != o.lineage.Parent:
		// Only a thread that is proven to be this fork may be archived.
		o.blame(Verdict{Reason: WrongCut, Subject: o.Child})
		o.chat.Intent = ""
		return o.discard()
	case r.Lineage != o.lineage || o.verdict.Reason != "":
		o.blame(Verdict{Reason: WrongCut, Subject: o.Child})
		return o.discard()
	case o.chat.Mode != "":
		return o.refreshedFork(r)
	}
	return o.write(Effect{Kind: Refresh, Thread: o.loaded}, (*Op).refreshedFork)
}

func (o *Op) refreshedFork(r Result) Effect {
	if r.failed() {
		return o.rollBack(r)
	}
	return o.unload(func(o *Op) Effect { return o.transact((*Op).seal) })
}

// seal makes the child ready. Nothing is compensated after this commit.
func (o *Op) seal(r Result) Effect {
	o.bind()
	o.chat.Marker, o.chat.Refreshed = o.lineage.Last, o.policy
	r.Ledger.Put(o.chat)
	return o.end()
}

// rollBack undoes a fork whose state is known. After an uncertain write the
// child stays, non-ready, and no thread is guessed at or archived.
func (o *Op) rollBack(r Result) Effect {
	if r.Outcome == Uncertain {
		return o.fail(r)
	}
	o.blameEffect(r)
	return o.discard()
}

func (o *Op) discard() Effect {
	return o.transact(func(o *Op, r Result) Effect {
		r.Ledger.Remove(o.Child)
		if o.chat.Intent == "" {
			return o.end()
		}
		o.takeIntent(r.Ledger)
		return o.compensate((*Op).end)
	})
}
