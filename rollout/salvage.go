package rollout

import (
	"bytes"
	"io"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// recordOpening is how Codex begins each record. Within a string its quotes would be escaped.
var recordOpening = []byte(`{"timestamp":`)

// nextPiece reads a damaged line up to the next place where a record may begin.
// A crash leaves half a record, or NULs, and the next record follows on that line.
func (r *Records) nextPiece() (found bool, err error) {
	piece := span{start: r.next}
	if piece.end, err = r.findOpening(piece.start + 1); err != nil {
		return false, err
	}
	text, err := r.load(piece)
	if err != nil {
		return false, err
	}
	end := r.parse(text)
	if end == invalid {
		mended := &mender{stored: io.NewSectionReader(r.lines.text, piece.start, piece.size())}
		if text, err = r.abridge(mended, r.MaxString); err != nil {
			return false, err
		}
		end = r.parse(text)
		r.record.Mended = r.record.Whole
	}
	r.record.Glued = piece != r.line || r.record.Whole && end != len(text)
	r.place(piece)
	return true, nil
}

// findOpening returns where the line next has a record's opening, or else its end.
func (r *Records) findOpening(from int64) (int64, error) {
	const block = 4 << 10
	for at := from; at < r.line.end; at += block - int64(len(recordOpening)) {
		text, err := r.lines.bytes(span{at, min(at+block, r.line.end)})
		if err != nil {
			return 0, err
		}
		if i := bytes.Index(text, recordOpening); i >= 0 {
			return at + int64(i), nil
		}
	}
	return r.line.end, nil
}

// mender reads stored text without its NULs, and with U+FFFD for each byte that
// is not UTF-8. Offsets count mended bytes. To read backward it starts over.
type mender struct {
	stored *io.SectionReader
	mended io.Reader
	at     int64
}

func (m *mender) ReadAt(p []byte, offset int64) (int, error) {
	if m.mended == nil || offset < m.at {
		// Remove replaces what is ill-formed as it goes.
		noNULs := runes.Remove(runes.Predicate(func(c rune) bool { return c == 0 }))
		m.mended, m.at = transform.NewReader(io.NewSectionReader(m.stored, 0, m.stored.Size()), noNULs), 0
	}
	skipped, err := io.CopyN(io.Discard, m.mended, offset-m.at)
	if m.at += skipped; err != nil {
		return 0, err
	}
	n, err := io.ReadFull(m.mended, p)
	if m.at += int64(n); err == io.ErrUnexpectedEOF {
		err = io.EOF
	}
	return n, err
}
