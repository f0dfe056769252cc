package threadfile

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

// rollbacks finds the records that a legacy rollout still holds although a
// rollback has taken them back. Records are named by their place in the conversation.
//
// Codex counts what a rollback takes in three ways, which differ where a turn
// has no message from the user, as a compaction, or has several, as a steered one.
// This keeps a few words for each turn, and none of the text.
type rollbacks struct {
	shown       ledger // the view loses turns
	input       ledger // the model loses the user's messages, each with what followed it
	compactions ledger // and the compactions since a turn that had such a message

	count    int // of the records so far
	turns    turns
	start    int  // the place of the newest turn
	prompted bool // it has a message from the user
	notes    int  // how many of the last records in the model's input are Codex's own notes
	notesAt  int  // the first of those

	ids, undone []uint64 // of the turns that are shown, and of those that were taken back
}

// ledger is one count: where each thing that a rollback may take begins, and what has been taken.
type ledger struct {
	starts []int
	taken  []span // in order, and apart
}

// span is the records from one place up to and including another.
type span struct{ first, last int }

// takeBack takes the last n things, and all that has followed them up to a place.
func (l *ledger) takeBack(n, upTo int) {
	kept := max(len(l.starts)-n, 0)
	if kept == len(l.starts) {
		return
	}
	first := l.starts[kept]
	before, _ := l.find(first)
	l.starts, l.taken = l.starts[:kept], append(l.taken[:before], span{first, upTo})
}

// find returns how many spans end before a place, and whether the next one holds it.
func (l *ledger) find(place int) (int, bool) {
	i, _ := slices.BinarySearchFunc(l.taken, place, func(s span, place int) int { return cmp.Compare(s.last, place) })
	return i, i < len(l.taken) && l.taken[i].first <= place
}

func (l *ledger) took(place int) bool {
	_, found := l.find(place)
	return found
}

// follow is the visitor of the pass that finds them.
func (b *rollbacks) follow(r *rollout.Records, role role) error {
	if role == forModel {
		b.followInput(r)
	} else {
		b.followView(r.Record())
	}
	b.count++
	return nil
}

func (b *rollbacks) followInput(r *rollout.Records) {
	switch speakerOf(r, b.turns.open) {
	case codex:
		if b.notes++; b.notes == 1 {
			b.notesAt = b.count
		}
		return
	case user:
		// The notes that lead up to a message go with it, but for those that open the thread.
		start := b.count
		if b.notes > 0 && len(b.input.starts) > 0 {
			start = b.notesAt
		}
		b.input.starts = append(b.input.starts, start)
		if !b.turns.open {
			b.compactions.starts = append(b.compactions.starts, b.count)
		} else if !b.prompted {
			b.compactions.starts, b.prompted = append(b.compactions.starts, b.start), true
		}
	}
	b.notes = 0
}

func (b *rollbacks) followView(record *rollout.Record) {
	if b.turns.add(record) {
		b.start, b.prompted = b.count, false
		b.shown.starts, b.ids = append(b.shown.starts, b.count), append(b.ids, turnOf(record))
	}
	if record.Event != eventRollback {
		return
	}
	n := int(min(max(jsonx.Scan(jsonx.Member(record.Payload, "num_turns")).Int(), 0), int64(b.count)))
	if n > len(b.compactions.starts) {
		b.compactions.starts = slices.Insert(b.compactions.starts, 0, 0) // Those before the first message go too.
	}
	for _, l := range []*ledger{&b.shown, &b.input, &b.compactions} {
		l.takeBack(n, b.count)
	}
	kept := len(b.shown.starts)
	b.ids, b.undone, b.notes = b.ids[:kept], append(b.undone, b.ids[kept:]...), 0
}

// turnOf stands for the id of an event's turn, and is 0 if the event names none.
func turnOf(event *rollout.Record) uint64 {
	if id := jsonx.MemberText(event.Payload, "turn_id"); id != "" {
		return xxh3.HashString(id)
	}
	return 0
}

// finish comes between the pass and the first question.
func (b *rollbacks) finish() {
	slices.Sort(b.ids)
	slices.Sort(b.undone)
}

// took reports whether the record at a place is to be left out, as is each rollback's own.
func (b *rollbacks) took(place int, record *rollout.Record, role role) bool {
	switch {
	case record.Kind == kindCompacted:
		return b.compactions.took(place)
	case role == forModel:
		return b.input.took(place)
	case record.Event == eventTokens:
		return false // It has no text, and the last tells Codex whether to compact.
	case record.Event == eventRollback:
		return true
	case len(b.undone) == 0:
		return false
	}
	// An event may come after its turn, as the end of a command that was left running
	// does. Its id decides, unless an old Codex gave two turns the same.
	id := turnOf(record)
	_, shown := slices.BinarySearch(b.ids, id)
	if _, undone := slices.BinarySearch(b.undone, id); id != 0 && shown != undone {
		return undone
	}
	return b.shown.took(place)
}

// unseen counts the user's messages that the model still gets from turns that are hidden.
func (b *rollbacks) unseen() (count int) {
	for _, start := range b.input.starts {
		if b.shown.took(start) {
			count++
		}
	}
	return count
}
