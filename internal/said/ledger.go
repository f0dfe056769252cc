package said

import (
	"iter"

	"github.com/codexsup/go-sdk/internal/packed"
)

// Ledger is a rollout's turns, and all that is needed to go on reading where
// the last reading ended. All but Past can be stored as JSON.
type Ledger struct {
	// Offset is where the next line starts, and Lines counts those before it.
	Offset int64
	Lines  int

	Paginated bool
	// Created is the Unix second of the header.
	Created int64
	// Last is the latest of Count turns. Those before it are packed in Past, since there may be a hundred thousand.
	Last  Turn
	Count int
	Past  packed.Writer `json:"-"`
	// Open is true while the last turn has begun by an event and not ended.
	Open bool
	// Copied is when the last turn began, if a fork copied it with a new time.
	Copied int64
	// Opening is the first line of the first prompt.
	Opening string

	Model string
	// Total is what the thread had used at the last count, inherited use included.
	Total Tokens
	// Answered is true once the model has said or done something in this file.
	Answered bool
}

func (l *Ledger) add(next Turn) {
	if l.Count++; l.Count > 1 {
		l.Past.Text(l.Last.ID)
		l.Past.Text(l.Last.Alike)
		l.Past.Int(l.Last.Start, int64(len(l.Last.Spent)))
		for _, s := range l.Last.Spent {
			l.Past.Text(s.Model)
			l.Past.Int(s.Quarter, s.Tokens[0], s.Tokens[1], s.Tokens[2])
		}
	}
	l.Last = next
}

// Turns gives every turn, oldest first, those too that were rolled back.
func (l *Ledger) Turns() iter.Seq[Turn] {
	return func(yield func(Turn) bool) {
		for r := packed.Reader(l.Past); len(r) > 0; {
			t := Turn{ID: string(r.Bytes()), Alike: string(r.Bytes()), Start: r.Int(), Spent: make([]Spend, r.Count())}
			for i := range t.Spent {
				t.Spent[i] = Spend{Model: string(r.Bytes()), Quarter: r.Int(), Tokens: Tokens{r.Int(), r.Int(), r.Int()}}
			}
			if !yield(t) {
				return
			}
		}
		if l.Count > 0 {
			yield(l.Last)
		}
	}
}

// Turn is one turn of a rollout.
type Turn struct {
	ID string
	// Start is the offset of its first record.
	Start int64
	// Alike is set where the id is only a line's number, and so differs in a fork's copy.
	Alike string
	Spent []Spend
}

// Spend is the tokens of one model in one quarter of an hour, which is as fine as time zones are.
type Spend struct {
	Quarter int64
	Model   string
	Tokens  Tokens
}

// QuarterHour is the unit of [Spend.Quarter], in seconds.
const QuarterHour = 15 * 60

// Tokens is the input, the cached part of it, and the output.
type Tokens [3]int64

// Add adds more.
func (t *Tokens) Add(more Tokens) {
	for i := range t {
		t[i] += more[i]
	}
}

// Sum is the input and the output.
func (t Tokens) Sum() int64 { return t[0] + t[2] }
