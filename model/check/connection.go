package check

import "slices"

func (c connID) process() uint8 { return uint8(c-1) / connsPerProcess }

func (s *state) leased(c connID) bool {
	return slices.ContainsFunc(s.ops[:], func(op operation) bool { return op.lease == c })
}

// lease gives the operation its process's current connection, or a new one.
// When every id is taken, one App Server that lingers unleased exits.
func (s *state) lease(op *operation) {
	op.lease = 0
	var spare connID
	first := connID(op.process*connsPerProcess) + 1
	for c := first; c < first+connsPerProcess; c++ {
		switch {
		case s.conns[c] == current:
			op.lease = c
			return
		case s.leased(c):
		case spare == 0, s.conns[c] == closed && s.conns[spare] != closed:
			spare = c
		}
	}
	if s.conns[spare] != closed {
		s.disconnect(spare)
	}
	s.conns[spare], op.lease = current, spare
}

// tidy forgets what nothing can observe any more, so that fewer states differ.
func (s *state) tidy() {
	var used uint8
	for id := range s.threads {
		t := &s.threads[id]
		if t.kind == unused {
			continue
		}
		used |= t.subscribers | t.runner.bit()
		for _, entry := range t.table {
			used |= entry.conn.bit()
		}
		if !s.alive(t.maker) {
			t.maker = 0
			if t.kind == vanished && !t.made && t.hold.owner == 0 {
				*t = thread{}
			}
		}
	}
	for _, late := range s.late {
		used |= late.conn.bit()
	}
	for c := connID(1); c < peer; c++ {
		if used&c.bit() == 0 && !s.leased(c) {
			s.conns[c] = closed
		}
	}
	for id := range s.chats {
		if c := &s.chats[id].claim; c.owner != 0 && !s.alive(c.owner) {
			c.owner = formerOwner
		}
	}
}
