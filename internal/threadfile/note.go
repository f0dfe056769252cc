package threadfile

import "fmt"

// Note tells of one repair, or of something that a new thread will lack.
type Note struct {
	Kind    string
	Message string // never text from the thread
	Lost    bool   // something is missing, as opposed to mended
}

// maxNotes bounds the notes of one kind; one more counts the rest.
const maxNotes = 100

// notes collects what a pass over a thread has to tell.
type notes struct {
	list   []Note
	counts map[string]int
}

func (n *notes) mended(kind, format string, args ...any) { n.add(kind, false, format, args) }

func (n *notes) lost(kind, format string, args ...any) { n.add(kind, true, format, args) }

// lostSome notes a loss if count, with which the message begins, is not zero.
func (n *notes) lostSome(kind string, count int, one, many, consequence string) {
	if count == 1 {
		n.lost(kind, "1 %s %s", one, consequence)
	} else if count > 1 {
		n.lost(kind, "%d %s %s", count, many, consequence)
	}
}

func (n *notes) add(kind string, lost bool, format string, args []any) {
	if n.counts == nil {
		n.counts = map[string]int{}
	}
	if n.counts[kind]++; n.counts[kind] <= maxNotes {
		n.list = append(n.list, Note{kind, fmt.Sprintf(format, args...), lost})
	}
}

func (n *notes) all() []Note {
	var all []Note
	seen := map[string]int{}
	for _, note := range n.list {
		all = append(all, note)
		if seen[note.Kind]++; seen[note.Kind] == maxNotes && n.counts[note.Kind] > maxNotes {
			note.Message = fmt.Sprintf("and %d more of this kind", n.counts[note.Kind]-maxNotes)
			all = append(all, note)
		}
	}
	return all
}
