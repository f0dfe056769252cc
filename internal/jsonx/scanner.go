package jsonx

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Scanner picks a few members out of a large document in one pass.
//
// It finds the end of what it skips without validating it, which is what
// makes it fast. A value of another type than the one asked for reads as zero.
// After an error every read gives zero, and Err reports it.
type Scanner struct {
	data []byte
	pos  int
	err  error
}

// Scan returns a Scanner at the start of data.
func Scan(data []byte) *Scanner { return &Scanner{data: data} }

// Err reports where the document stopped being JSON, if it did.
func (s *Scanner) Err() error { return s.err }

// Rest returns the input from the next value on.
func (s *Scanner) Rest() []byte {
	s.Peek()
	return s.data[s.pos:]
}

// Peek returns the first byte of the next value, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

// Members yields each name of an object, still escaped. The loop may read the
// member's value; a value it leaves unread is skipped.
func (s *Scanner) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for more := s.open('{', '}'); more; {
			name := s.name()
			start := s.pos
			if s.err != nil || !yield(name) {
				return
			}
			more = s.advance(start, '}')
		}
	}
}

// Elements yields once for each element of an array, as Members does.
func (s *Scanner) Elements() func(yield func() bool) {
	return func(yield func() bool) {
		for more := s.open('[', ']'); more; {
			s.Peek()
			start := s.pos
			if !yield() {
				return
			}
			more = s.advance(start, ']')
		}
	}
}

// Raw returns the next value. It shares the input's memory.
func (s *Scanner) Raw() Raw {
	first := s.Peek()
	start := s.pos
	switch first {
	case '"':
		s.skipString()
	case '{', '[':
		s.skipNested()
	default:
		s.skipLiteral()
	}
	if s.err != nil {
		return nil
	}
	return s.data[start:s.pos:s.pos]
}

// Span returns the value that read consumes. It shares the input's memory.
func (s *Scanner) Span(read func()) Raw {
	s.Peek()
	start := s.pos
	read()
	return s.data[start:s.pos:s.pos]
}

// Text reads a string.
func (s *Scanner) Text() string { return s.TextLike("") }

// TextLike reads a string, and allocates nothing if it equals likely.
func (s *Scanner) TextLike(likely string) string {
	raw := s.Raw()
	if len(raw) < 2 || raw[0] != '"' {
		return ""
	}
	text := raw[1 : len(raw)-1]
	if bytes.IndexByte(text, '\\') >= 0 || !utf8.Valid(text) {
		return unquote(raw, likely)
	}
	return textLike(text, likely)
}

// unquote is apart from TextLike so that only escaped text needs its room on the stack.
func unquote(raw Raw, likely string) string {
	var room [2048]byte
	// The only errors are bad UTF-8, which is mended, and bad escapes.
	text, _ := jsontext.AppendUnquote(room[:0], raw)
	return textLike(text, likely)
}

func textLike(text []byte, likely string) string {
	if string(text) == likely {
		return likely
	}
	return string(text)
}

// Int reads an integer.
func (s *Scanner) Int() int64 {
	raw := s.Raw()
	if len(raw) == 0 || raw[0] > '9' {
		return 0
	}
	n, _ := strconv.ParseInt(string(raw), 10, 64)
	return n
}

// Bool reads a boolean.
func (s *Scanner) Bool() bool { return string(s.Raw()) == "true" }

func (s *Scanner) open(opening, closing byte) bool {
	if s.Peek() != opening {
		s.Raw()
		return false
	}
	s.pos++
	if s.Peek() == closing {
		s.pos++
		return false
	}
	return true
}

func (s *Scanner) name() []byte {
	if s.Peek() != '"' {
		s.fail()
		return nil
	}
	start := s.pos
	s.skipString()
	end := s.pos
	if s.Peek() != ':' {
		s.fail()
		return nil
	}
	s.pos++
	s.Peek()
	return s.data[start+1 : end-1]
}

// advance moves past the value that began at start and reports whether another follows.
func (s *Scanner) advance(start int, closing byte) bool {
	if s.pos == start {
		s.Raw()
	}
	c := s.Peek()
	if c != ',' && c != closing {
		s.fail()
		return false
	}
	s.pos++
	return c == ','
}

func (s *Scanner) skipString() {
	data := s.data
	for end := s.pos + 1; ; end++ {
		n := bytes.IndexByte(data[end:], '"')
		if n < 0 {
			s.fail()
			return
		}
		end += n
		slashes := 0
		for data[end-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			s.pos = end + 1
			return
		}
	}
}

func (s *Scanner) skipNested() {
	for depth := 0; s.pos < len(s.data); {
		switch s.data[s.pos] {
		case '"':
			s.skipString()
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		s.pos++
		if depth == 0 {
			return
		}
	}
	s.fail()
}

func (s *Scanner) skipLiteral() {
	start := s.pos
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c <= ' ' || c == ',' || c == '}' || c == ']' {
			break
		}
	}
	if s.pos == start {
		s.fail()
	}
}

func (s *Scanner) fail() {
	if s.err == nil {
		s.err = fmt.Errorf("malformed JSON near byte %d", s.pos)
	}
	s.pos = len(s.data)
}
