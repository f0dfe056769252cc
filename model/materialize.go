package model

// materialize makes the canonical thread of a pending Chat: it pins the
// source, starts a thread, injects the mirror and commits the binding.
func (o *Op) materialize() Effect {
	if o.chat.Intent == "" {
		return o.pin()
	}
	// An earlier attempt may have injected into this thread, so it is never used.
	return o.transact(func(o *Op, r Result) Effect {
		o.takeIntent(r.Ledger)
		r.Ledger.Put(o.chat)
		return o.compensate((*Op).pin)
	})
}

// takeIntent moves the intent out of the record before its thread is archived,
// so that no later operation can repeat that write. The hold keeps another Chat
// from binding the thread meanwhile.
func (o *Op) takeIntent(l Ledger) {
	o.orphan, o.chat.Intent = o.chat.Intent, ""
	l.PutHold(o.place(o.orphan), Claim{Owner: o.Owner, Brief: true})
}

// compensate archives the orphan. One that stays behind holds no turn of its
// own and is hidden from the catalog, so a refusal is no failure.
func (o *Op) compensate(then sequel) Effect {
	o.then = then
	return o.write(Effect{Kind: ArchiveThread, Thread: o.orphan}, func(o *Op, r Result) Effect {
		switch r.Outcome {
		case Accepted:
			o.loaded = ""
		case Uncertain, NotSent:
			if !o.Verb.Traits().LetsGo {
				o.blameEffect(r)
			}
			return o.retire((*Op).end)
		}
		return o.then(o)
	})
}

func (o *Op) start() Effect {
	if o.Verb == Ask {
		return o.write(Effect{Kind: StartSide, Selection: o.selection}, (*Op).startedSide)
	}
	return o.write(Effect{Kind: Start, Selection: o.selection}, (*Op).started)
}

func (o *Op) started(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	o.loaded = r.Thread
	if o.chat.Locked && r.Selection != o.selection {
		return o.refuse(WrongSelection, r.Thread)
	}
	return o.transact(func(o *Op, r Result) Effect {
		if !o.recordIntent(r.Ledger) {
			return o.end()
		}
		return o.write(Effect{Kind: InjectMirror, Thread: o.chat.Intent}, (*Op).injected)
	})
}

// recordIntent stores a new thread's id before anything is written into it.
// Codex shows the thread before the store knows of it, so an archive, relay or
// rebind may have taken it first. It is then left alone.
func (o *Op) recordIntent(l Ledger) bool {
	if l.Hold(o.place(o.loaded)) != (Claim{}) {
		o.blame(Verdict{Reason: ThreadActive, Subject: o.loaded})
		return false
	}
	o.chat.Intent = o.loaded
	l.Put(o.chat)
	l.MarkMade(o.place(o.loaded))
	return true
}

func (o *Op) injected(r Result) Effect {
	if r.failed() {
		return o.fail(r) // the next attempt compensates
	}
	return o.transact(func(o *Op, r Result) Effect {
		o.bind()
		return o.record(r)
	})
}

func (o *Op) bind() {
	o.chat.State, o.chat.Thread, o.chat.Intent = Ready, o.chat.Intent, ""
}
