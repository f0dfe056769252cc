package model

import (
	"cmp"
	"strings"
)

func (o *Op) beginArchive() Effect {
	switch {
	case o.Route.Remote():
		return o.refuse(RemoteArchive, o.Thread)
	case !o.Confirmed && !o.DryRun:
		return o.refuse(Unconfirmed, o.Thread)
	}
	return o.transact((*Op).holdTarget)
}

// owned says why the store forbids archiving the thread, if it does.
func owned(l Ledger, p Place) (Reason, string) {
	if key, bound := binder(l, p); bound {
		return ThreadBound, key
	}
	for _, c := range l.Users(p) {
		if state := c.Standing(live(l, c.Claim)); state == Pending || state == Initializing {
			return BranchPending, c.Key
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
	if len(r.Descendants) == 0 {
		return o.inspectTarget()
	}
	ids := make([]string, len(r.Descendants))
	for i, d := range r.Descendants {
		if d.busy() != "" || d.Errored {
			return o.refuse(DescendantActive, d.Thread)
		}
		ids[i] = d.Thread
	}
	o.family = strings.Join(ids, "\x00") // an Op holds no slice, to stay a value
	return o.transact((*Op).holdDescendants)
}

func (o *Op) holdDescendants(r Result) Effect {
	l, ids := r.Ledger, strings.Split(o.family, "\x00")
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
	return o.do(Effect{Kind: Inspect, Route: o.Route, Thread: o.Thread}, func(o *Op, r Result) Effect {
		switch reason := cmp.Or(r.Seen.Ineligible(), r.Seen.busy()); {
		case r.failed():
			return o.fail(r)
		case reason == ThreadArchived:
			return o.refuse(AlreadyArchived, o.Thread)
		case reason != "":
			return o.refuse(reason, o.Thread)
		case o.DryRun:
			return o.end()
		}
		return o.write(Effect{Kind: ArchiveThread, Thread: o.Thread}, func(o *Op, r Result) Effect {
			if r.failed() {
				return o.fail(r)
			}
			return o.end()
		})
	})
}
