package model

import "cmp"

// Mode is how a locked Chat carries its source on. The zero value is a branch,
// whose new thread is given the source's visible messages.
type Mode string

// A Chat in either of these modes runs on a thread as Codex itself would. It
// adds no instructions, and the lock leaves its model free.
const (
	// Full runs on a fork of all of the source, which its first turn makes.
	Full Mode = "full"
	// InPlace runs on the source itself, and only for an admin.
	InPlace Mode = "in-place"
)

// uncontinuable is why the source cannot be carried on in the operation's mode, if it cannot.
func (o *Op) uncontinuable(source Sighting) Reason {
	// Only a branch is confined to the catalog, which is all that the spec offers.
	source.Interactive = source.Interactive || o.Mode != ""
	if o.Mode == InPlace {
		return source.Unwritable()
	}
	return source.Ineligible()
}

// taken says why no Chat can be bound to the request's thread now, if none can.
func (o *Op) taken(l Ledger) (Reason, string) {
	if key, bound := binder(l, o.target()); bound && key != o.Key {
		return ThreadBound, key
	}
	switch {
	case l.Condemned(o.target()):
		return NoThread, o.Thread
	case o.disturbed(l) || live(l, o.hold):
		return ThreadActive, o.Thread
	}
	return "", ""
}

// forkSource takes the place of the probe and the start for a Chat in [Full] mode.
func (o *Op) forkSource() Effect {
	if o.Verb == Ask {
		return o.write(Effect{Kind: ForkSide, Thread: o.chat.Source, Selection: o.selection}, (*Op).forkedSide)
	}
	return o.write(Effect{Kind: ForkThread, Thread: o.chat.Source, Selection: o.selection}, (*Op).forkedSource)
}

func (o *Op) forkedSource(r Result) Effect {
	switch {
	case r.failed():
		return o.fail(r)
	case r.Thread == "" || r.Thread == o.chat.Source:
		o.blame(Verdict{Reason: WrongCut, Subject: o.Key})
		return o.retire((*Op).end)
	case r.Selection.Provider != o.selection.Provider || r.Selection.Model != cmp.Or(o.selection.Model, r.Selection.Model):
		o.blame(Verdict{Reason: WrongSelection, Subject: r.Thread})
	}
	o.loaded = r.Thread
	// A fork that is recorded and never bound is archived by the next attempt.
	return o.transact(func(o *Op, r Result) Effect {
		if !o.recordIntent(r.Ledger) || o.verdict.Reason != "" {
			return o.end()
		}
		return o.do(Effect{Kind: ReadBack, Thread: o.loaded}, func(o *Op, r Result) Effect {
			o.chat.Marker = r.Lineage.Last
			return o.injected(r)
		})
	})
}
