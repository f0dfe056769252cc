package words

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"unicode/utf8"
)

// What adds to the fit of a match, as logarithms of how much likelier it makes
// the text to be the one that was meant.
const (
	sameForm  = 3.0  // for each clause that is spelled as it was typed
	wholeWord = 2.0  // for each clause that is more than part of an identifier
	repeats   = 0.15 // times the logarithm of how often a clause occurs
	verbatim  = 2.0
)

// Match is how a text has a query's words.
type Match struct {
	// Fit is how well the text matches, its length aside.
	Fit float64
	// Words is the length of the text.
	Words int
	// Snippet is one line of the text around the match, and Marks are the matched words in it.
	Snippet string
	Marks   []Span
}

// matching is the making of a Match.
type matching struct {
	Match
	text []byte
	// places has every occurrence, in order, and closest one of each clause.
	places, closest []place
}

// place is one occurrence of a word or a clause.
type place struct {
	Span
	// first and last number its words in the text.
	first, last     int
	clause          int
	sameForm, whole bool
}

// Match reports whether the text has all of the query.
func (q Query) Match(text []byte) (Match, bool) {
	m := matching{text: text}
	found := m.findWords(slices.Concat(q.clauses...))
	for i, c := range q.clauses {
		places := chain(text, found[:len(c)])
		if found = found[len(c):]; len(places) == 0 {
			return Match{}, false
		}
		best := 0.0
		for _, p := range places {
			p.clause = i
			m.places = append(m.places, p)
			best = max(best, p.worth())
		}
		m.Fit += best + repeats*math.Log(float64(len(places)))
	}
	if len(m.places) == 0 {
		return Match{}, false
	}
	slices.SortStableFunc(m.places, func(a, b place) int { return cmp.Compare(a.Start, b.Start) })
	m.closest = closest(m.places, len(q.clauses))
	m.Fit += m.nearness()
	if bytes.Contains(text, q.typed) {
		m.Fit += verbatim
	}
	m.Snippet, m.Marks = m.snippet()
	return m.Match, true
}

// nearness allows that words are remembered from one spot in a text, and not
// from all over it. If they stand together, the text's length counts for less.
func (m *matching) nearness() float64 {
	const odds, padding, leastRoom, mostClauses = 0.1, 12, 4, 8
	between := 0
	for i := 1; i < len(m.closest); i++ {
		between += max(0, m.closest[i].first-m.closest[i-1].last-1)
	}
	return math.Log1p(odds * math.Pow(float64(m.Words+padding)/float64(between+leastRoom), float64(min(len(m.closest)-1, mostClauses))))
}

func (p place) worth() (worth float64) {
	if p.sameForm {
		worth += sameForm
	}
	if p.whole {
		worth += wholeWord
	}
	return worth
}

// findWords returns the places of each word, in order, and counts the text's words.
func (m *matching) findWords(sought []wanted) [][]place {
	var (
		found        = make([][]place, len(sought))
		initials     [256]bool
		room         [manyParts * manyParts]Span
		folded, root []byte
	)
	for _, w := range sought {
		initials[w.folded[0]] = true
	}
	for w := nextWord(m.text, 0); w.Start < w.End; w = nextWord(m.text, w.End) {
		m.Words++
		for _, span := range w.spans(m.text, room[:0]) {
			if c := m.text[span.Start]; c < utf8.RuneSelf && !initials[c|' '] {
				continue
			}
			folded = appendFolded(folded[:0], m.text[span.Start:span.End])
			root = stem(append(root[:0], folded...))
			for i, want := range sought {
				same := bytes.Equal(folded, want.folded)
				if same || !want.exact && bytes.Equal(root, want.stem) || want.prefix && bytes.HasPrefix(folded, want.folded) {
					found[i] = append(found[i], place{Span: span, first: m.Words, last: m.Words, sameForm: same, whole: span == w.Span})
				}
			}
		}
	}
	return found
}

// chain returns the places where each word follows the one before it.
func chain(text []byte, found [][]place) []place {
	places := found[0]
	for _, following := range found[1:] {
		var longer []place
		for _, p := range places {
			start := nextWord(text, p.End).Start
			at, _ := slices.BinarySearchFunc(following, start, func(p place, start int) int { return cmp.Compare(p.Start, start) })
			for ; at < len(following) && following[at].Start == start; at++ {
				next := following[at]
				longer = append(longer, place{Span: Span{p.Start, next.End}, first: p.first, last: next.last, sameForm: p.sameForm && next.sameForm, whole: p.whole && next.whole})
			}
		}
		places = longer
	}
	return places
}

// closest returns one place of each clause, in order, as near together as any are.
func closest(places []place, clauses int) []place {
	latest, best := make([]place, clauses), make([]place, clauses)
	missing, width := clauses, math.MaxInt
	for _, p := range places {
		if latest[p.clause].End == 0 {
			missing--
		}
		if latest[p.clause] = p; missing > 0 {
			continue
		}
		first := slices.MinFunc(latest, func(a, b place) int { return cmp.Compare(a.first, b.first) }).first
		if p.last-first < width {
			width = p.last - first
			copy(best, latest)
		}
	}
	slices.SortFunc(best, func(a, b place) int { return cmp.Compare(a.Start, b.Start) })
	return best
}
