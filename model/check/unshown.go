package check

import (
	"slices"

	"github.com/codexsup/go-sdk/model"
)

// halfWritten is the message that the App Server behind c would leave unshown
// if it were killed now, or 0. The world has room for one at a time.
func (s *state) halfWritten(c connID) message {
	for id := range s.chats {
		chat := &s.chats[id]
		if t := &s.threads[chat.thread]; s.unshown == 0 && t.runner == c && t.length > t.finished && t.last(t.length) == chat.flight {
			return chat.flight
		}
	}
	return 0
}

// index is what any App Server does as it loads a thread.
func (s *state) index(t *thread) {
	if s.unindexed && t.through(s.unshown) != 0 {
		s.unshown, s.unindexed = 0, false
	}
}

// buries reports whether another turn on the thread would hide an unsettled
// message for good, since only the rollout's newest turn is read. The manual
// lists this among the races that stay open.
func (s *state) buries(id threadID) bool {
	return s.unshown != 0 && !s.unindexed &&
		slices.ContainsFunc(s.chats[:], func(c chat) bool { return c.thread == id && c.flight == s.unshown })
}

// readTail gives the finished turns after the marker, which is turn number after.
func (w *world) readTail(op *operation, e *stop, after uint8, active bool) reply {
	t := &w.threads[e.thread]
	op.read = span{e.thread, after, max(after, t.finished)}
	r := reply{found: t.through(e.send) > after, seen: sighting{thread: e.thread, active: active}}
	if r.found && e.send == w.unshown {
		r.found, r.kept = false, t.last(t.length) == e.send
	}
	// A turn that looks empty is not passed before the thread is loaded.
	if op.read.to > after && t.last(t.length) == w.unshown && t.table[op.process].conn == 0 {
		op.read.to--
	}
	r.marker = t.last(op.read.to)
	return r
}

// endUnshown takes back the provenance of the message that Codex does not show.
func (l ledger) endUnshown(c *chat) {
	// A load may have shown it since it was read.
	if i := c.find(l.unshown); i >= 0 {
		l.require(fates.value(c.rows[i].fate) == model.Delivered, NoLostMessage, "an undelivered message is given an end")
		c.rows[i].marks &^= attested
	}
}
