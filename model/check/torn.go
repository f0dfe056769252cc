package check

import (
	"slices"

	"github.com/codexsup/go-sdk/model"
)

// tornTurn has a message that the model will get and that Codex does not show.
// If it is only unindexed, the next load of the thread shows it.
type tornTurn struct {
	thread    threadID
	message   message
	unindexed bool
}

// hides reports whether the thread has that message without showing it.
func (s *state) hides(id threadID, m message) bool {
	return m != 0 && s.torn.thread == id && s.torn.message == m
}

// tearable is the Send's turn that the App Server behind c would leave torn if
// it were killed now, if there is one. The world has room for one at a time.
func (s *state) tearable(c connID) tornTurn {
	for id := range s.chats {
		chat := &s.chats[id]
		if t := &s.threads[chat.thread]; s.torn.thread == 0 && t.runner == c && t.length > t.finished && t.last(t.length) == chat.flight {
			return tornTurn{thread: chat.thread, message: chat.flight}
		}
	}
	return tornTurn{}
}

// index is what any App Server does as it loads a thread.
func (s *state) index(id threadID) {
	if s.torn.unindexed && s.torn.thread == id {
		s.torn = tornTurn{}
	}
}

// shown lists the messages of the span that Codex shows.
func (s *state) shown(read span) (messages [maxTurns]message) {
	for i, m := range s.threads[read.thread].turns[read.from:read.to] {
		if !s.hides(read.thread, m) {
			messages[i] = m
		}
	}
	return messages
}

// readTail gives the finished turns after the marker, which is turn number after.
func (w *world) readTail(op *operation, e *stop, after uint8, active bool, f fault) reply {
	t := &w.threads[e.thread]
	op.read = span{e.thread, after, max(after, t.finished)}
	r := reply{seen: sighting{thread: e.thread, active: active}, arrived: w.shown(op.read)}
	// A shared App Server may be on another machine, with its rollouts.
	if e.send != 0 && !slices.Contains(r.arrived[:], e.send) {
		r.blind = f == blind
		r.kept = w.hides(e.thread, e.send) && !r.blind
	}
	// A turn that looks empty is not passed before the thread is loaded.
	if op.read.to > after && w.hides(e.thread, t.last(t.length)) && t.table[op.process].conn == 0 {
		op.read.to--
	}
	r.marker = t.last(op.read.to)
	return r
}

// endUnshown takes back the provenance of the message that Codex does not show.
func (l ledger) endUnshown(c *chat) {
	// A load may have shown it since it was read.
	if i := c.find(l.torn.message); i >= 0 && c.thread == l.torn.thread {
		l.require(fates.value(c.rows[i].fate) == model.Delivered, NoLostMessage, "an undelivered message is given an end")
		c.rows[i].marks &^= attested
	}
}
