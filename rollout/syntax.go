package rollout

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	maxDepth = 10000
	invalid  = -1
)

// envelope is the outside of a record. Its fields point into the line.
type envelope struct {
	kind    []byte // the record's type
	event   []byte // the payload's type
	ordinal jsonx.Raw
	payload jsonx.Raw
}

// parseEnvelope checks all of a line's JSON syntax and picks out its envelope,
// in one pass with no allocation. Nearly all of a scan is spent here, on lines
// that are then thrown away, and a general decoder is several times slower.
// For a line that is not valid, it returns what it found before the fault.
func parseEnvelope(line []byte) (envelope, bool) {
	p := parser{line: line}
	end := p.value(p.space(0), 0)
	return p.found, end != invalid && p.space(end) == len(line) && len(p.found.kind) > 0
}

// parser's methods take the index at which a piece of JSON starts, and return
// the index after it, or invalid.
type parser struct {
	line      []byte
	found     envelope
	inPayload bool
}

// at returns 0, which JSON allows nowhere, for an index outside the line.
func (p *parser) at(i int) byte {
	if uint(i) < uint(len(p.line)) {
		return p.line[i]
	}
	return 0
}

func (p *parser) space(i int) int {
	for c := p.at(i); c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n'); c = p.at(i) {
		i++
	}
	return i
}

func (p *parser) value(i, depth int) int {
	switch p.at(i) {
	case '"':
		return p.string(i)
	case '{':
		return p.container(i, depth+1, '}')
	case '[':
		return p.container(i, depth+1, ']')
	case 't':
		return p.literal(i, "true")
	case 'f':
		return p.literal(i, "false")
	case 'n':
		return p.literal(i, "null")
	default:
		return p.number(i)
	}
}

func (p *parser) container(i, depth int, closer byte) int {
	if depth > maxDepth {
		return invalid
	}
	if i = p.space(i + 1); p.at(i) == closer {
		return i + 1
	}
	for {
		if closer == '}' {
			i = p.member(i, depth)
		} else {
			i = p.value(i, depth)
		}
		switch i = p.space(i); p.at(i) {
		case closer:
			return i + 1
		case ',':
			i = p.space(i + 1)
		default:
			return invalid
		}
	}
}

func (p *parser) member(i, depth int) int {
	if p.at(i) != '"' {
		return invalid
	}
	nameEnd := p.string(i)
	colon := p.space(nameEnd)
	if p.at(colon) != ':' {
		return invalid
	}
	start := p.space(colon + 1)
	if depth > 2 || depth == 2 && !p.inPayload {
		return p.value(start, depth)
	}
	name := unquote(p.line[i:nameEnd])
	if depth == 1 {
		p.inPayload = string(name) == "payload"
	}
	end := p.value(start, depth)
	if end != invalid {
		p.found.note(name, p.line[start:end], depth)
	}
	return end
}

func (e *envelope) note(name, value []byte, depth int) {
	switch {
	case string(name) == "type" && depth == 1:
		e.kind = unquote(value)
	case string(name) == "type":
		e.event = unquote(value)
	case string(name) == "ordinal" && depth == 1:
		e.ordinal = value
	case string(name) == "payload" && depth == 1:
		e.payload = value
	}
}

// unquote returns the text of a valid JSON string, and nil for another value.
func unquote(value []byte) []byte {
	if value[0] != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	var text string
	_ = jsonx.Unmarshal(value, &text) // Its syntax has been checked.
	return []byte(text)
}

func (p *parser) string(i int) int {
	for i++; ; {
		i = plainText(p.line, i)
		switch c := p.at(i); {
		case c == '"':
			return i + 1
		case c == '\\':
			if i = p.escape(i); i == invalid {
				return invalid
			}
		case c < ' ':
			return invalid
		default:
			i++
		}
	}
}

// plainText skips, eight bytes at a time, to the next quote, backslash or
// control character, or to the last few bytes of the line.
func plainText(line []byte, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(line); i += 8 {
		word := binary.LittleEndian.Uint64(line[i:])
		// A subtraction sets the high bit of an ASCII byte only if the byte was the smaller.
		special := ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')
		if special &= highs &^ word; special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
	return i
}

func (p *parser) escape(i int) int {
	switch p.at(i + 1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 2
	case 'u':
		for k := i + 2; k < i+6; k++ {
			if c := p.at(k); !isDigit(c) && (c|' ' < 'a' || c|' ' > 'f') {
				return invalid
			}
		}
		return i + 6
	default:
		return invalid
	}
}

func (p *parser) literal(i int, word string) int {
	if end := i + len(word); end <= len(p.line) && string(p.line[i:end]) == word {
		return end
	}
	return invalid
}

func (p *parser) number(i int) int {
	if p.at(i) == '-' {
		i++
	}
	if p.at(i) == '0' {
		i++
	} else {
		i = p.digits(i)
	}
	if p.at(i) == '.' {
		i = p.digits(i + 1)
	}
	if p.at(i)|' ' == 'e' {
		if i++; p.at(i) == '+' || p.at(i) == '-' {
			i++
		}
		i = p.digits(i)
	}
	return i
}

func (p *parser) digits(i int) int {
	if !isDigit(p.at(i)) {
		return invalid
	}
	for isDigit(p.at(i)) {
		i++
	}
	return i
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
