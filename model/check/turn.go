package check

import "github.com/codexsup/go-sdk/model"

// awaitTurn gives the next news of the operation's turn, and ends the turn when
// there is none.
func (w *world) awaitTurn(op *operation, id threadID, f fault) reply {
	t, c := &w.threads[id], &w.chats[op.chat]
	op.ran, op.turn = true, id
	if op.wish = noFault; f >= stopped {
		op.wish = f
	}
	switch f {
	case stopped:
		op.stopped = true
		return reply{news: model.Stopped}
	case closing:
		op.stopped, op.excused = true, true
		return reply{news: model.Closing}
	case answers:
		return reply{news: model.Answered}
	case cancels:
		op.stopped = true
		return reply{news: model.Cancelled}
	}
	if id == remote && c.detached && c.flight == op.message && !op.is(model.Ask) && t.through(op.message) == 0 {
		return refusal // the node never had it
	}
	for _, r := range c.log() {
		fate, ours := fates.value(r.fate), r.message == op.message || r.marks&steers != 0
		switch {
		case !ours || c.claim.owner != op.owner:
		case fate == model.InFlight && t.through(r.message) != 0 && f == noFault && id != remote:
			op.reported = r.message
			return reply{news: model.Reported, send: r.message}
		case fate == model.Queued && r.marks&steers != 0 && !op.stopped:
			return reply{news: model.Steered}
		}
	}

	// Its events are those of its own turn and no other.
	op.read = span{}
	if n := t.through(op.message); n != 0 {
		op.read = span{id, n - 1, t.length}
	}
	entry := &t.table[op.process]
	end := reply{
		marker: t.last(t.length), arrived: w.shown(op.read), missed: entry.stirred,
		completed: f != turnFailed && !t.commands, commands: t.commands,
	}
	op.turn, t.errored, entry.stirred = 0, f == turnFailed, false
	t.endTurn()
	return end
}
