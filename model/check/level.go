package check

import (
	"iter"
	"unsafe"
)

// words is a state as the level compares it.
type words [unsafe.Sizeof(state{}) / 4]uint32

func (s *state) words() *words { return (*words)(unsafe.Pointer(s)) }

// level holds the states at one depth. Each is kept as the few words in which
// it differs from the case's first state, a small part of its size.
type level struct {
	base *state
	// changes has the words of one state after another, and ends where each
	// state's stop.
	changes []change
	ends    []int
}

type change struct{ index, word uint32 }

func (l *level) reset(base *state) { *l = level{base, l.changes[:0], l.ends[:0]} }

func (l *level) add(s *state) {
	base := l.base.words()
	for i, word := range s.words() {
		if word != base[i] {
			l.changes = append(l.changes, change{uint32(i), word})
		}
	}
	l.ends = append(l.ends, len(l.changes))
}

// all gives the states in the order of add. Each is valid until the next.
func (l *level) all() iter.Seq2[int, *state] {
	return func(yield func(int, *state) bool) {
		var s state
		from := 0
		for i, end := range l.ends {
			s = *l.base
			for _, c := range l.changes[from:end] {
				s.words()[c.index] = c.word
			}
			if from = end; !yield(i, &s) {
				return
			}
		}
	}
}
