package store

import (
	"cmp"
	"math"
	"slices"
)

// Range selects some of a Chat's messages. A zero member sets no bound.
type Range struct {
	// After and Before are IDs that lie outside the range.
	After, Before int64
	// Limit is the most messages that a page has.
	Limit int
	// Bytes is the most text that a page has, unless it has only one message.
	Bytes int
	// Newest fills the page from the newest end of the range.
	Newest bool
}

// Pager applies a range's limits, for those who implement [Reader.Page].
type Pager struct {
	Range
	taken []Message
	size  int
}

// End is an ID above all of the range.
func (p *Pager) End() int64 { return cmp.Or(p.Before, math.MaxInt64) }

// Take is given the range's messages, from the end that the page starts at. It
// reports whether to go on.
func (p *Pager) Take(m Message) bool {
	p.size += len(m.Text)
	if p.Bytes > 0 && p.size > p.Bytes && len(p.taken) > 0 {
		return false
	}
	p.taken = append(p.taken, m)
	return len(p.taken) != p.Limit
}

// Messages ends the page and returns it, oldest first.
func (p *Pager) Messages() []Message {
	if p.Newest {
		slices.Reverse(p.taken)
	}
	return p.taken
}
