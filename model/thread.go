package model

import "strings"

// inspect reads the request's thread afresh.
func (o *Op) inspect(next step) Effect {
	return o.do(Effect{Kind: Inspect, Route: o.Route, Thread: o.Thread}, next)
}

// openRename needs no hold: a name is in no rollout, and Codex takes one for a
// thread that another process has open.
func (o *Op) openRename(Result) Effect {
	return o.inspect(func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Seen.Missing:
			return o.refuse(NoThread, o.Thread)
		}
		return o.write(Effect{Kind: RenameThread, Thread: o.Thread}, (*Op).finish)
	})
}

func (o *Op) openUnarchive(Result) Effect {
	return o.inspect(func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Seen.Missing:
			return o.refuse(NoThread, o.Thread)
		case !r.Seen.Archived:
			return o.refuse(NotArchived, o.Thread)
		}
		return o.write(Effect{Kind: UnarchiveThread, Thread: o.Thread}, (*Op).unarchived)
	})
}

// unarchived looks for descendants that stayed behind. Every Codex archives them
// with their thread, but 0.154.0 does not bring them back with it.
func (o *Op) unarchived(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	return o.do(Effect{Kind: ListDescendants, Route: o.Route, Thread: o.Thread}, func(o *Op, r Result) Effect {
		for _, d := range r.Descendants {
			if d.Archived {
				o.family += d.Thread + listMark
			}
		}
		return o.unarchiveNext(r)
	})
}

func (o *Op) unarchiveNext(r Result) Effect {
	if r.failed() || o.family == "" {
		return o.finish(r)
	}
	next, rest, _ := strings.Cut(o.family, listMark)
	o.family = rest
	return o.write(Effect{Kind: UnarchiveThread, Thread: next}, (*Op).unarchiveNext)
}

// openControl steers or interrupts a turn for the agent tools. It never loads a
// thread or starts a turn.
func (o *Op) openControl(Result) Effect {
	return o.do(Effect{Kind: FindTurn, Route: o.Route, Thread: o.Thread}, func(o *Op, r Result) Effect {
		switch {
		case r.failed():
			return o.fail(r)
		case r.Turn == "":
			return o.refuse(NoTurn, o.Thread)
		case o.Turn != "" && o.Turn != r.Turn:
			o.blame(Verdict{Reason: OtherTurn, Subject: r.Turn, Was: o.Turn})
			return o.end()
		}
		o.verdict.Subject = r.Turn
		kind := InterruptTurn
		if o.Verb == Steer {
			kind = SteerTurn
		}
		return o.write(Effect{Kind: kind, Thread: o.Thread, Turn: r.Turn, Send: o.Send}, (*Op).finish)
	})
}
