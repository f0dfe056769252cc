package catalog

import (
	"math"
	"slices"
	"sort"
	"time"
)

// maxMoves is how many rises of rows are remembered for listings under way.
const maxMoves = 4096

// table is rows in order. Its owner does the locking.
type table struct {
	entries []entry
	byID    map[string]*Row
	moves   []move
}

// entry lets a search pass over nearly every row without touching it.
type entry struct {
	pairs uint64
	*Row
}

// move is a row leaving its place, as when its thread starts a turn.
type move struct {
	at   int64 // Unix nanoseconds
	from position
}

// pairsOf has a bit for each pair of adjacent bytes, so a text that holds
// another has all of that one's bits.
func pairsOf(text string) (bits uint64) {
	for i := 1; i < len(text); i++ {
		bits |= 1 << ((uint32(text[i-1])<<8 | uint32(text[i])) * 0x9e3779b1 >> 26)
	}
	return bits
}

func (t *table) find(p position) (at int, found bool) {
	return slices.BinarySearchFunc(t.entries, p, func(e entry, p position) int { return e.position().compare(p) })
}

// put adds a row or replaces the one with its id.
func (t *table) put(row *Row) {
	if old := t.byID[row.ID]; old != nil && old.RecencyAt != row.RecencyAt {
		t.remove(old)
		t.moves = append(t.moves[max(0, len(t.moves)+1-maxMoves):], move{time.Now().UnixNano(), old.position()})
	}
	t.byID[row.ID] = row
	e := entry{pairsOf(row.folded), row}
	if at, found := t.find(row.position()); found {
		t.entries[at] = e
	} else {
		t.entries = slices.Insert(t.entries, at, e)
	}
}

func (t *table) remove(row *Row) {
	at, _ := t.find(row.position())
	t.entries = slices.Delete(t.entries, at, at+1)
	delete(t.byID, row.ID)
}

// page looks only at the seconds above floor, unless that is math.MinInt64.
// It reports whether rows below the floor could belong on the page.
//
// A row that has moved since the listing began keeps its old place in that
// listing, or a turn on an old thread would lift it past the cursor unseen.
func (t *table) page(q Query, floor int64) (page Page, short bool) {
	began, start := q.After.began, 0
	if began == 0 {
		began = time.Now().UnixNano()
	}
	if q.After != (Cursor{}) {
		start = sort.Search(len(t.entries), func(i int) bool { return t.entries[i].position().compare(q.After.position) > 0 })
	}
	moved := t.movedSince(q.After.began)

	// One row more than the limit shows that there is another page.
	rows, pairs := make([]*Row, 0, q.Limit+1), pairsOf(q.search)
	for _, e := range t.entries[start:] {
		if e.pairs&pairs != pairs {
			continue
		}
		if e.RecencyAt <= floor || len(rows) > q.Limit {
			break
		}
		if _, away := moved[e.ID]; !away && q.Picks(e.Row) {
			rows = append(rows, e.Row)
		}
	}
	place := func(r *Row) position {
		if from, away := moved[r.ID]; away {
			return from
		}
		return r.position()
	}
	if len(moved) > 0 {
		for id, from := range moved {
			if from.second > floor && from.compare(q.After.position) > 0 && q.Picks(t.byID[id]) {
				rows = append(rows, t.byID[id])
			}
		}
		slices.SortFunc(rows, func(a, b *Row) int { return place(a).compare(place(b)) })
	}
	if len(rows) <= q.Limit {
		return Page{Rows: rows}, floor != math.MinInt64
	}
	return Page{Rows: rows[:q.Limit], Next: Cursor{position: place(rows[q.Limit-1]), began: began}}, false
}

// count is how many rows the filter picks.
func (t *table) count(f Filter) (n int) {
	if !f.narrow() {
		for id := range f.Hidden {
			if t.byID[id] != nil {
				n++
			}
		}
		return len(t.entries) - n
	}
	pairs := pairsOf(f.search)
	for _, e := range t.entries {
		if e.pairs&pairs == pairs && f.Picks(e.Row) {
			n++
		}
	}
	return n
}

// movedSince gives the places that rows had then, for those that have left them.
func (t *table) movedSince(then int64) (from map[string]position) {
	for _, m := range slices.Backward(t.moves) {
		if then == 0 || m.at < then {
			break
		}
		if from == nil {
			from = map[string]position{}
		}
		from[m.from.id] = m.from
	}
	return from
}
