package json5

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	decimal     = "0123456789"
	hexadecimal = decimal + "abcdefABCDEF"
)

func inIdentifier(r rune, first bool) bool {
	return r == '$' || r == '_' || unicode.In(r, unicode.L, unicode.Nl) ||
		!first && (r == '\u200c' || r == '\u200d' || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc))
}

func (p *parser) key() string {
	if r := p.peek(); r == '"' || r == '\'' {
		return p.quoted()
	}
	var name strings.Builder
	for {
		switch first := name.Len() == 0; {
		case p.accept(`\u`):
			r := p.hex(4)
			if !inIdentifier(r, first) {
				p.fail("a key that holds %q needs quotes", r)
			}
			name.WriteRune(r)
		case inIdentifier(p.peek(), first):
			name.WriteRune(p.next())
		case first:
			p.expected("a key or '}'")
			return ""
		default:
			return name.String()
		}
	}
}

func (p *parser) quoted() string {
	quote := p.next()
	var text strings.Builder
	for {
		switch r := p.peek(); {
		case r == end, r == '\n', r == '\r':
			p.fail("the string has no closing quote")
			return ""
		case r == utf8.RuneError && !strings.HasPrefix(p.text[p.at:], "\ufffd"):
			p.fail("the string is not UTF-8; save the file as UTF-8")
		case r == quote:
			p.next()
			return text.String()
		case p.accept(`\`):
			p.escape(&text)
		default:
			text.WriteRune(p.next())
		}
	}
}

func (p *parser) escape(text *strings.Builder) {
	r := p.next()
	switch named := strings.IndexRune("bfnrtv", r); {
	case named >= 0:
		text.WriteByte("\b\f\n\r\t\v"[named])
	case r == '0' && !strings.ContainsRune(decimal, p.peek()):
		text.WriteByte(0)
	case strings.ContainsRune(decimal, r):
		p.fail(`\%c is no escape; write \\ for a backslash`, r)
	case r == 'x':
		text.WriteRune(p.hex(2))
	case r == 'u':
		text.WriteRune(p.codePoint())
	case r == '\r' && p.peek() == '\n':
		p.next()
	case !isLineBreak(r):
		text.WriteRune(r)
	}
}

// codePoint joins a surrogate pair. Half of one becomes U+FFFD when written.
func (p *parser) codePoint() rune {
	r := p.hex(4)
	if after := p.at; utf16.IsSurrogate(r) && p.accept(`\u`) {
		if pair := utf16.DecodeRune(r, p.hex(4)); pair != utf8.RuneError {
			return pair
		}
		p.at = after
	}
	return r
}

func (p *parser) hex(digits int) rune {
	n, err := strconv.ParseUint(p.text[p.at:min(p.at+digits, len(p.text))], 16, 16)
	if err != nil || p.at+digits > len(p.text) {
		p.fail(`the escape needs %d hexadecimal digits; write \\ for a backslash`, digits)
		return 0
	}
	p.at += digits
	return rune(n)
}

func (p *parser) digits(set string) (count int) {
	for ; strings.ContainsRune(set, p.peek()); count++ {
		p.next()
	}
	return count
}

func (p *parser) number() float64 {
	if !p.accept("+") && p.accept("-") {
		return -p.magnitude()
	}
	return p.magnitude()
}

func (p *parser) magnitude() float64 {
	start, exponent := p.at, ""
	switch {
	case p.accept("Infinity"):
		return math.Inf(1)
	case p.accept("NaN"):
		return math.NaN()
	case p.accept("0x"), p.accept("0X"):
		if p.digits(hexadecimal) == 0 {
			p.expected("a hexadecimal digit")
		}
		exponent = "p0"
	default:
		count := p.digits(decimal)
		if count > 1 && p.text[start] == '0' {
			p.fail("a number cannot start with 0")
		}
		if p.accept(".") {
			count += p.digits(decimal)
		}
		if count == 0 {
			p.expected("a value")
		}
		if p.accept("e") || p.accept("E") {
			_ = p.accept("+") || p.accept("-")
			if p.digits(decimal) == 0 {
				p.expected("an exponent")
			}
		}
	}
	n, _ := strconv.ParseFloat(p.text[start:p.at]+exponent, 64) // Too large is Infinity, as in JavaScript.
	return n
}
