package index

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/said"
)

// A score is the logarithm of how likely it is that someone who remembers a
// passage types these words. They are likelier to come from a short passage,
// and people look more often for what they said, and for what is recent.
var byKind = [...]struct{ weight, padding float64 }{
	said.Title:     {2, 12},
	said.User:      {0.5, 12},
	said.Assistant: {0, 12},
	// These are short by nature, which must not lift them over what was said.
	said.Command: {-1, 60},
	said.File:    {-0.5, 60},
}

const recencyWeight = 0.2

// prior is the part of a score that a passage's key tells.
func (s *search) prior(k said.Kind, words float64) float64 {
	return byKind[k].weight - float64(s.query.Size())*math.Log(words+byKind[k].padding)
}

// freshness counts from the newest passage and not from now, so that an order holds from page to page.
func (s *search) freshness(at int64) float64 {
	const day = 24 * 60 * 60
	return -recencyWeight * math.Log1p(float64(max(0, s.table.newest-at))/day)
}

// familyOf is empty where the turn's id is enough to know its copies, which holds
// even when the forks between them are gone. An import or a rescue is a thread
// of its own, and is told by turns that are older than it.
func (s *search) familyOf(f *finding) string {
	root := s.table.family(f.thread)
	if len(f.Turn) == uuidLength && (string(f.Turn) > root || s.table.current(root) == nil) {
		return ""
	}
	return root
}

// rankBatch keeps one hit of each turn, however many forks have the turn. The
// best hit of each thread comes before any thread's second.
func (s *search) rankBatch() {
	slices.SortStableFunc(s.batch, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.thread.thread, b.thread.thread))
	})
	start := len(s.found)
	for _, f := range s.batch {
		own := [2]string{f.thread.thread, string(f.Turn)}
		shared := [2]string{"family " + s.familyOf(f), string(f.Turn)}
		switch {
		case f.Kind == said.Title:
			shared = own
		case said.IsNumbered(f.Turn):
			shared[1] = f.match.Snippet
		}
		// A thread may well say the same thing in two turns of its own.
		by, seen := s.turnsSeen[shared]
		if _, again := s.turnsSeen[own]; again || seen && by != f.thread {
			continue
		}
		s.turnsSeen[own], s.turnsSeen[shared] = f.thread, f.thread
		f.place = s.threadHits[f.thread]
		s.threadHits[f.thread]++
		s.found = append(s.found, f)
	}
	slices.SortStableFunc(s.found[start:], func(a, b *finding) int { return a.place - b.place })
	s.batch = s.batch[:0]
}
