package rollout

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"
)

const (
	longString  = 64 << 10
	maxAbridged = 6 << 20
	// Once a line's abridged text is over the record bound, shorter strings count as long.
	longStringWhenFull = 1 << 10
	maxEscape          = len(`\u0000`)
)

// abridger shortens a line by leaving its long strings where they are stored.
// Each keeps its opening, followed by a mark, "<secret>START-END;", which is
// plain text and so survives decoding and encoding. The secret keeps a file
// from forging a mark.
type abridger struct {
	source io.ReaderAt // what the marks point into; nil if there are none
	secret string
	in     *bufio.Reader
	out    []byte
	block  []byte
}

// abridge returns the line's abridged text. It stops at a string that is not
// valid, or when even that text grows too long, and what it has then is no record.
func (a *abridger) abridge(line io.ReaderAt, maxString int) ([]byte, error) {
	if a.in == nil {
		a.in, a.secret, a.block = bufio.NewReaderSize(nil, maxRead), rand.Text(), make([]byte, maxRead)
	}
	a.source, a.out = line, a.out[:0]
	a.in.Reset(io.NewSectionReader(line, 0, math.MaxInt64))
	for at := int64(0); len(a.out) <= maxAbridged; {
		between, err := a.in.ReadSlice('"')
		a.out, at = append(a.out, between...), at+int64(len(between))
		switch err {
		case nil:
			if at, err = a.takeString(at, maxString); at == invalid {
				return a.out, err
			}
		case bufio.ErrBufferFull:
		case io.EOF:
			return a.out, nil
		default:
			return nil, err
		}
	}
	return a.out, nil
}

// takeString reads a string whose text starts there, and returns where its
// closing quote ends, or invalid.
func (a *abridger) takeString(start int64, maxString int) (int64, error) {
	limit, base, end := longString, len(a.out), start
	if base > max(maxRecord, maxString) {
		limit = longStringWhenFull
	} else if opening, _ := a.in.Peek(len("data:")); string(opening) != "data:" {
		limit = max(limit, maxString)
	}
	for closed := false; !closed; {
		if _, err := a.in.Peek(maxEscape); err != nil && err != io.EOF {
			return invalid, err
		}
		text, _ := a.in.Peek(a.in.Buffered())
		n := wholeCharacters(text)
		if closed = n < len(text) && text[n] == '"'; n == 0 && !closed || !utf8.Valid(text[:n]) {
			a.out = a.out[:base]
			return invalid, nil
		}
		if len(a.out)-base <= limit {
			a.out = append(a.out, text[:n]...)
		}
		end += int64(n)
		_, _ = a.in.Discard(n) // They are in the buffer.
	}
	if end-start > int64(limit) {
		opening := wholeCharacters(a.out[base : base+limit/16])
		a.out = fmt.Appendf(a.out[:base+opening], "%s%d-%d;", a.secret, start+int64(opening), end)
	}
	a.out = append(a.out, '"')
	_, _ = a.in.Discard(1)
	return end + 1, nil
}

// wholeCharacters returns how much of text can be the inside of a JSON string,
// without cutting an escape or a character in two.
func wholeCharacters(text []byte) int {
	p := parser{line: text}
	for i := plainText(text, 0); i < len(text); i = plainText(text, i) {
		switch c := text[i]; {
		case c == '"', c < ' ':
			return i
		case c != '\\':
			i++
		default:
			end := p.escape(i)
			if end == invalid {
				return i
			}
			i = end
		}
	}
	for i := len(text) - 1; i >= max(len(text)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

// Expand writes JSON that was taken from the current record, with the rest of
// each abridged string in place of its mark.
func (a *abridger) Expand(w io.Writer, data []byte) error {
	for a.source != nil {
		before, rest, marked := bytes.Cut(data, []byte(a.secret))
		if !marked {
			break
		}
		var mark []byte
		var left span
		mark, data, _ = bytes.Cut(rest, []byte(";"))
		if _, err := fmt.Sscanf(string(mark), "%d-%d", &left.start, &left.end); err != nil {
			return err
		}
		if _, err := w.Write(before); err != nil {
			return err
		}
		// The wrapper hides any ReadFrom, which would bring a buffer of its own.
		if _, err := io.CopyBuffer(struct{ io.Writer }{w}, io.NewSectionReader(a.source, left.start, left.size()), a.block); err != nil {
			return err
		}
	}
	_, err := w.Write(data)
	return err
}

// Abridge ends a text of the current record at its first mark, with an
// ellipsis. It returns any other text as it is.
func (a *abridger) Abridge(text string) string {
	if a.source != nil {
		if opening, _, marked := strings.Cut(text, a.secret); marked {
			return opening + "…"
		}
	}
	return text
}
