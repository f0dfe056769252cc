package model

// Imported is the durable record of the imports of one file into one home.
type Imported struct {
	// Thread is the last copy that was finished.
	Thread string
	// Unsettled means that a fork may have been sent since, and nobody has seen
	// what came of it.
	Unsettled bool
}

// copying is what an Import knows.
type copying struct {
	// Imported is the record as the operation found it.
	Imported
	// sent means that it has tried its one fork, and made is the copy that it is finishing.
	sent bool
	made string
}

// holdOrigin makes a second import of the same file wait for the first.
func (o *Op) holdOrigin(r Result) Effect {
	l := r.Ledger
	if live(l, l.Hold(o.target())) {
		return o.retry()
	}
	l.PutHold(o.target(), Claim{Owner: o.Owner, Brief: true})
	if o.copying.Imported = l.Import(o.target()); o.copying.Thread == "" || o.copying.Unsettled {
		return o.connectAlone()
	}
	return o.do(Effect{Kind: Inspect, Route: o.Route, Thread: o.copying.Thread}, func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Seen.Missing, r.Seen.Archived:
			return o.connectAlone()
		}
		o.verdict.Subject, o.verdict.Earlier = o.copying.Thread, true
		return o.end()
	})
}

func (o *Op) connectAlone() Effect {
	return o.do(Effect{Kind: ConnectAlone, Route: o.Route}, func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case o.copying.Unsettled:
			return o.findCopy()
		}
		return o.transact((*Op).announceFork)
	})
}

// findCopy looks for what a fork made whose reply nobody saw.
func (o *Op) findCopy() Effect {
	return o.do(Effect{Kind: FindCopy, Thread: o.Thread}, func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Found:
			o.copying.made = r.Thread
			return o.nameCopy()
		case r.Thread != "":
			return o.write(Effect{Kind: DeleteThread, Thread: r.Thread}, func(o *Op, r Result) Effect {
				if r.failed() {
					return o.fail(r)
				}
				return o.findCopy()
			})
		case o.copying.sent:
			return o.refuse(CutShort, "")
		}
		return o.transact((*Op).announceFork)
	})
}

// announceFork commits before the fork is sent, so that whoever follows a crash looks for it.
func (o *Op) announceFork(r Result) Effect {
	r.Ledger.PutImport(o.target(), Imported{Unsettled: true})
	return o.write(Effect{Kind: ForkFile, Thread: o.Thread}, (*Op).forkedFile)
}

func (o *Op) forkedFile(r Result) Effect {
	o.copying.sent = true
	switch r.Outcome {
	case Accepted:
		o.copying.made = r.Thread
		return o.nameCopy()
	case Uncertain:
		o.copying.Unsettled = true
		return o.retire((*Op).connectAlone)
	}
	o.blameEffect(r)
	return o.transact(func(o *Op, r Result) Effect {
		r.Ledger.PutImport(o.target(), o.copying.Imported)
		return o.end()
	})
}

// nameCopy comes before the commit, so that a repeat gives the name if this does not.
func (o *Op) nameCopy() Effect {
	return o.write(Effect{Kind: NameCopy, Thread: o.copying.made}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		return o.transact(func(o *Op, r Result) Effect {
			r.Ledger.PutImport(o.target(), Imported{Thread: o.copying.made})
			o.verdict.Subject, o.verdict.Earlier = o.copying.made, !o.copying.sent
			return o.end()
		})
	})
}
