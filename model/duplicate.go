package model

// openDuplicate forks a thread for the agent tools. A fork that the Chat Child
// is to run on keeps its source's provider.
func (o *Op) openDuplicate(Result) Effect {
	return o.inspect(func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Seen.absent() != "":
			return o.refuse(r.Seen.absent(), o.Thread)
		case o.Child != "":
			o.selection = r.Selection
		}
		return o.do(Effect{Kind: Connect, Route: o.Route}, func(o *Op, r Result) Effect {
			if r.failed() {
				return o.fail(r)
			}
			return o.write(Effect{Kind: ForkWhole, Thread: o.Thread, Selection: o.selection}, (*Op).duplicated)
		})
	})
}

func (o *Op) duplicated(r Result) Effect {
	switch {
	case r.failed():
		return o.fail(r)
	case r.Thread == "" || r.Thread == o.Thread:
		o.blame(Verdict{Reason: WrongCut, Subject: o.Thread})
		return o.retire((*Op).end)
	}
	o.loaded, o.verdict.Subject = r.Thread, r.Thread
	// While the hold is still this one, nothing else has had the fork.
	return o.transact(func(o *Op, r Result) Effect {
		if fork := (Place{o.Route.Host, o.loaded}); r.Ledger.Hold(fork) == (Claim{}) {
			r.Ledger.PutHold(fork, Claim{Owner: o.Owner, Brief: true})
		}
		return o.end()
	})
}

func (o *Op) openDiscard(r Result) Effect {
	l := r.Ledger
	if users := l.Users(o.target()); len(users) > 0 {
		return o.refuse(ThreadBound, users[0].Key)
	}
	if o.Maker == "" || l.Hold(o.target()).Owner != o.Maker {
		return o.refuse(ThreadActive, o.Thread)
	}
	o.takeHold(l, o.target())
	return o.inspectTarget()
}
