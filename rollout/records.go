package rollout

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const openingSize = 512

// Record is one record of a rollout, or one stretch of a line that is none.
// Its slices last until the next call of [Records.Next].
type Record struct {
	Kind, Event string // the record's type, and its payload's
	Payload     jsonx.Raw
	// Timestamp and Metadata are the record's members of those names, if it has them.
	Timestamp, Metadata jsonx.Raw
	Ordinal             int64 // -1 if it has none

	Start, End int64 // End is where the next one may start
	Line       int   // from 1, counted from where the reading began

	Whole      bool // it is a valid record; if not, only its place is set
	Unfinished bool // its line has no newline, so Codex may still be writing it
	Glued      bool // it shared its line with something else
	Mended     bool // it was valid only after bad UTF-8 was replaced and NULs were removed
}

// Records reads a rollout forward. It holds a few MiB at most, however long a
// line is: in a line of over 1 MiB, each long string is abridged to its opening
// and a mark, which [Records.Expand] and [Records.Abridge] understand.
//
// From a damaged line it saves each record that is still whole.
type Records struct {
	// Want, if set, sees up to 512 bytes of the start of each line. A line that
	// it refuses is passed over unparsed.
	Want func(opening []byte) bool
	// MaxString, up to 2 MiB, keeps longer strings whole than the 64 KiB that
	// are kept without it. It does not apply to data URLs.
	MaxString int

	lines *lines
	abridger
	record Record
	err    error

	line    span
	number  int
	next    int64 // where the next record starts
	damaged bool  // the line is being taken apart
	shell   []byte
}

// NewRecords reads text from the start of a line.
func NewRecords(text *io.SectionReader, from int64) *Records {
	r := &Records{lines: &lines{}}
	r.Reset(text, from)
	return r
}

// Reset turns to another text, and keeps the buffers and the options.
func (r *Records) Reset(text *io.SectionReader, from int64) {
	r.lines = &lines{text: text, window: slices.Grow(r.lines.window[:0], maxRead), record: r.lines.record}
	r.err, r.line, r.number, r.next, r.damaged = nil, span{start: from, end: from - 1}, 0, from, false
}

// Offset returns where the last line that was read or passed over ends, or
// where it starts if it is unfinished. A later reading may begin there.
func (r *Records) Offset() int64 {
	if r.line.end == r.lines.text.Size() {
		return r.line.start
	}
	return r.line.end + 1
}

// Record returns the record that Next found.
func (r *Records) Record() *Record { return &r.record }

// Err returns what stopped the reading before the end of the text.
func (r *Records) Err() error { return r.err }

// Next moves to the next record, past blank lines, and reports whether there is one.
func (r *Records) Next() bool {
	for r.err == nil && r.next < r.lines.text.Size() {
		var found bool
		if r.damaged {
			found, r.err = r.nextPiece()
		} else {
			found, r.err = r.nextLine()
		}
		if found && r.err == nil {
			return true
		}
	}
	return false
}

func (r *Records) nextLine() (found bool, err error) {
	if r.line, err = r.lines.from(r.next, r.lines.text.Size()); err != nil {
		return false, err
	}
	r.number++
	if r.Want != nil {
		opening, err := r.lines.bytes(span{r.line.start, min(r.line.start+openingSize, r.line.end)})
		if err != nil || !r.Want(opening) {
			r.place(r.line)
			return false, err
		}
	}
	text, err := r.load(r.line)
	if err != nil {
		return false, err
	}
	if r.line.start == 0 {
		text = bytes.TrimPrefix(text, []byte("\ufeff"))
	}
	blank := r.line.size() <= maxRecord && len(bytes.TrimSpace(text)) == 0
	if r.damaged = !blank && r.parse(text) != len(text); r.damaged {
		return false, nil
	}
	r.place(r.line)
	return !blank, nil
}

// load returns a span's text, abridged if it is long.
func (r *Records) load(s span) ([]byte, error) {
	if r.source = nil; s.size() > maxRecord {
		return r.abridge(io.NewSectionReader(r.lines.text, s.start, s.size()), r.MaxString)
	}
	return r.lines.bytes(s)
}

// parse fills in the record that text begins with, and returns where it ends, or invalid.
func (r *Records) parse(text []byte) int {
	r.record = Record{Ordinal: -1}
	p := parser{line: text}
	end := p.value(p.space(0), 0)
	e := p.found
	if end == invalid || len(e.kind) == 0 || e.payload == nil || !utf8.Valid(text[:end]) {
		return invalid
	}
	r.record = Record{Kind: string(e.kind), Event: string(e.event), Payload: e.payload, Ordinal: -1, Whole: true}
	if ordinal, err := strconv.ParseUint(string(e.ordinal), 10, 63); err == nil {
		r.record.Ordinal = int64(ordinal)
	}
	// The other members are found in a copy that lacks the payload, which is nearly all of the text.
	at := cap(text) - cap(e.payload)
	r.shell = append(append(append(r.shell[:0], text[:at]...), '0'), text[at+len(e.payload):end]...)
	s := jsonx.Scan(r.shell)
	for name := range s.Members() {
		switch string(name) {
		case "timestamp":
			r.record.Timestamp = s.Raw()
		case "metadata":
			r.record.Metadata = s.Raw()
		}
	}
	return p.space(end)
}

// place gives the record its place, and moves past it.
func (r *Records) place(s span) {
	if r.next = s.end; s.end == r.line.end {
		r.next, r.damaged = min(s.end+1, r.lines.text.Size()), false
	}
	r.record.Start, r.record.End, r.record.Line = s.start, r.next, r.number
	r.record.Unfinished = r.line.end == r.lines.text.Size()
}
