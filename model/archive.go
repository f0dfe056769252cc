package model

import "strings"

func mayArchive(r Request) Reason {
	switch {
	case r.Route.Remote():
		return RemoteArchive
	case !r.Confirmed && !r.DryRun:
		return Unconfirmed
	}
	return ""
}

// Keeps says why the Chat keeps a thread on its host from being archived, if it does.
func (c Chat) Keeps(thread string, claimAlive bool) Reason {
	switch state := c.Standing(claimAlive); {
	case c.Thread == thread || c.Intent == thread:
		return ThreadBound
	case c.Source == thread && (state == Pending || state == Initializing):
		return BranchPending
	}
	return ""
}

// owned says why the store forbids archiving the thread, if it does.
func owned(l Ledger, p Place) (Reason, string) {
	for _, c := range l.Users(p) {
		if reason := c.Keeps(p.Thread, live(l, c.Claim)); reason != "" {
			return reason, c.Key
		}
	}
	if hold := l.Hold(p); !hold.Brief && live(l, hold) {
		return ThreadActive, p.Thread
	}
	return "", ""
}

// takeHold keeps new branches and bindings off the thread until this
// operation ends.
func (o *Op) takeHold(l Ledger, p Place) {
	if !o.DryRun {
		l.PutHold(p, Claim{Owner: o.Owner, Brief: true})
	}
}

func (o *Op) holdTarget(r Result) Effect {
	l := r.Ledger
	if reason, subject := owned(l, o.target()); reason != "" {
		return o.refuse(reason, subject)
	}
	if archiving(l, o.target()) {
		return o.retry()
	}
	o.takeHold(l, o.target())
	return o.do(Effect{Kind: ListDescendants, Route: o.Route, Thread: o.Thread}, (*Op).listed)
}

func (o *Op) listed(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	var ids []string
	for _, d := range r.Descendants {
		// Another process can resume a descendant that is archived.
		if d.busy() != "" || d.Errored {
			return o.refuse(DescendantActive, d.Thread)
		}
		if !d.Archived {
			ids = append(ids, d.Thread)
		}
	}
	if len(ids) == 0 {
		return o.inspectTarget()
	}
	o.family = strings.Join(ids, listMark)
	return o.transact((*Op).holdDescendants)
}

func (o *Op) holdDescendants(r Result) Effect {
	l, ids := r.Ledger, strings.Split(o.family, listMark)
	for _, id := range ids {
		// Another archive of a descendant counts as an owner. Waiting for it
		// with the target held could keep both waiting.
		p := Place{o.Route.Host, id}
		if reason, _ := owned(l, p); reason != "" || archiving(l, p) {
			return o.refuse(DescendantActive, id)
		}
	}
	for _, id := range ids {
		o.takeHold(l, Place{o.Route.Host, id})
	}
	return o.inspectTarget()
}

// inspectTarget comes last, to leave the least time between status and write.
func (o *Op) inspectTarget() Effect {
	return o.inspect(func(o *Op, r Result) Effect {
		switch reason := r.Seen.Unwritable(); {
		case r.failed():
			return o.fail(r)
		case reason == ThreadArchived:
			return o.refuse(AlreadyArchived, o.Thread)
		case reason != "":
			return o.refuse(reason, o.Thread)
		case o.DryRun:
			return o.end()
		}
		return o.write(Effect{Kind: ArchiveThread, Thread: o.Thread}, (*Op).finish)
	})
}
