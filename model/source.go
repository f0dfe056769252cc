package model

// followSource brings a pending branch up to its source. A source that cannot be
// read holds nothing up, since the first turn reads it again.
func (o *Op) followSource() Effect {
	if o.chat.State != Pending || o.chat.Source == "" || o.Cut {
		return o.end()
	}
	return o.do(Effect{Kind: ReadSource, Route: o.chat.Route, Thread: o.chat.Source}, func(o *Op, r Result) Effect {
		return o.takeIn(r, (*Op).end)
	})
}

// takeIn replaces the mirror of a Chat that is still pending, unless another
// operation may be giving that mirror to a thread.
func (o *Op) takeIn(r Result, then sequel) Effect {
	if r.failed() || !r.Changed || o.Cut {
		return then(o)
	}
	o.content, o.then = r.Content, then
	return o.transact(func(o *Op, r Result) Effect {
		now, _ := r.Ledger.Chat(o.Key)
		if now.State == Pending && now.Source == o.chat.Source && (now.Claim.Owner == o.Owner || !live(r.Ledger, now.Claim)) {
			r.Ledger.Write(o.Key, Mirror, o.content)
		}
		o.content = nil
		return o.then(o)
	})
}

// pin lets Codex choose the model and provider, through a probe of the source
// as it is now.
func (o *Op) pin() Effect {
	if o.chat.Source == "" {
		return o.start()
	}
	return o.do(Effect{Kind: ReadSource, Thread: o.chat.Source}, func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Seen.absent() != "":
			return o.refuse(r.Seen.absent(), o.chat.Source)
		}
		if o.selection = r.Selection; o.chat.Mode == Full {
			return o.takeIn(r, (*Op).forkSource)
		}
		return o.takeIn(r, func(o *Op) Effect { return o.write(Effect{Kind: Probe, Thread: o.chat.Source}, (*Op).pinned) })
	})
}

func (o *Op) pinned(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	// The mirror goes to no provider but the source's, unless the user has said so.
	if from, to := o.selection.Provider, r.Selection.Provider; to != from && to != o.Allowed {
		o.blame(Verdict{Reason: ProviderChange, Subject: to, Was: from})
	}
	o.selection = r.Selection
	return o.do(Effect{Kind: Unsubscribe, Thread: r.Thread}, func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			o.blameEffect(r)
			return o.retire((*Op).end)
		case o.verdict.Reason != "":
			return o.end()
		}
		return o.start()
	})
}
