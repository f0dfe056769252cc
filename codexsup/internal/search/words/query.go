package words

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// maxNeeds is how many terms are worth looking up. More narrow nothing further.
const maxNeeds = 24

// Query is what a person typed. Any text is one; a text with no letter or
// digit matches nothing.
type Query struct {
	typed []byte
	// A text must have every clause, in any order.
	clauses []clause
}

// clause is words that must stand side by side: a quoted phrase, or what was
// typed with no space in it, such as a path.
type clause []wanted

// wanted is one word of a query.
type wanted struct {
	folded, stem []byte
	// pair is the term of this character and the one before, in a script without spaces.
	pair string
	// exact wants no other form of the word, and prefix takes any word that begins with it.
	exact, prefix bool
}

// Parse reads a query. With prefix, its last word may be unfinished.
func Parse(text string, prefix bool) Query {
	q := Query{typed: []byte(strings.TrimSpace(text))}
	pieces := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(text), `"`)
	for i, piece := range pieces {
		// A quote that is never closed quotes nothing.
		if quoted := i%2 == 1 && i < len(pieces)-1; quoted {
			q.add(piece, true)
			continue
		}
		for field := range strings.FieldsFuncSeq(piece, separates) {
			q.add(strings.TrimSuffix(strings.TrimSuffix(field, "'s"), "’s"), false)
		}
	}
	unfinished := strings.TrimRightFunc(text, func(r rune) bool { return classOf(r) == gap }) == text
	if prefix && unfinished && len(q.clauses) > 0 {
		last := q.clauses[len(q.clauses)-1]
		// One letter begins too many words to mean any.
		last[len(last)-1].prefix = len(last[len(last)-1].folded) > 1
	}
	return q
}

func separates(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，、。", r) }

func (q *Query) add(typed string, exact bool) {
	var (
		c      clause
		before word
	)
	text := []byte(typed)
	for w := nextWord(text, 0); w.Start < w.End; before, w = w, nextWord(text, w.End) {
		folded := appendFolded(nil, text[w.Start:w.End])
		next := wanted{folded: folded, stem: stem(bytes.Clone(folded)), exact: exact}
		if w.alone && before.alone && before.End == w.Start {
			next.pair = string(appendTerm(nil, text[before.Start:w.End]))
		}
		c = append(c, next)
	}
	if len(c) > 0 {
		q.clauses = append(q.clauses, c)
	}
}

// Size is how many things a text must have.
func (q Query) Size() int { return len(q.clauses) }

// Need is a choice of terms, of which every match has one.
type Need struct {
	Terms []string
	// Prefix, unless it is empty, stands for each term that begins with it.
	Prefix string
}

// Needs returns what every match is indexed under.
func (q Query) Needs() (needs []Need) {
	for _, c := range q.clauses {
		for i, w := range c {
			if w.pair == "" && i+1 < len(c) && c[i+1].pair != "" {
				continue // The pair says more.
			}
			need := w.need()
			if !slices.ContainsFunc(needs, func(other Need) bool { return other.Terms[0] == need.Terms[0] && other.Prefix == need.Prefix }) {
				needs = append(needs, need)
			}
		}
	}
	slices.SortStableFunc(needs, func(a, b Need) int { return len(b.Terms[0]) - len(a.Terms[0]) })
	return needs[:min(len(needs), maxNeeds)]
}

func (w wanted) need() Need {
	if w.pair != "" {
		return Need{Terms: []string{w.pair}}
	}
	need := Need{Terms: []string{string(w.stem[:min(len(w.stem), maxTerm)])}}
	if !w.prefix {
		return need
	}
	typed := string(w.folded[:min(len(w.folded), maxTerm)])
	need.Prefix = typed
	// What was typed may reach into an ending that the word's term has lost.
	const shortestStem, longestEnding = 3, 8
	for end := max(shortestStem, len(typed)-longestEnding); end <= len(typed) && typed[end-1]-'a' < 26; end++ {
		if end < len(typed) {
			need.Terms = append(need.Terms, typed[:end], typed[:end]+"e")
		}
		if typed[end-1] == 'y' {
			need.Terms = append(need.Terms, typed[:end-1]+"i")
		}
	}
	return need
}
