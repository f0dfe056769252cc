package json5

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 200

// Document is a text and the value that it holds.
//
// Edits follow the style of the text around them, so JSON stays JSON. Each one
// reads the text again, and values from before it no longer belong to the
// document.
type Document struct {
	Root     *Value
	text     string
	newline  string
	comments []span
}

type span struct{ start, end int }

// SyntaxError says where a text stops being JSON5. It quotes at most one
// character, since the text may hold secrets.
type SyntaxError struct {
	File         string
	Line, Column int
	Problem      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Problem)
}

// Parse reads text. The file's name serves only to label values and errors.
func Parse(file, text string) (*Document, error) {
	p := parser{file: file, text: text, line: 1}
	p.skipBlank()
	root := p.value(0)
	if p.skipBlank(); p.peek() != end {
		p.expected("the end of the file")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Document{Root: root, text: text, newline: newlineOf(text), comments: p.comments}, nil
}

// parser reads as at the end of the text after its first error, so every loop
// stops by itself.
type parser struct {
	file, text          string
	at, line, lineStart int
	comments            []span
	err                 *SyntaxError
}

const end rune = -1

func (p *parser) peek() rune {
	if p.err != nil || p.at == len(p.text) {
		return end
	}
	r, _ := utf8.DecodeRuneInString(p.text[p.at:])
	return r
}

func (p *parser) next() rune {
	r := p.peek()
	if r == end {
		return end
	}
	_, size := utf8.DecodeRuneInString(p.text[p.at:])
	p.at += size
	if r == '\n' || r == '\r' && p.peek() != '\n' {
		p.line, p.lineStart = p.line+1, p.at
	}
	return r
}

// accept consumes word, which holds no line break, if it comes next.
func (p *parser) accept(word string) bool {
	found := p.err == nil && strings.HasPrefix(p.text[p.at:], word)
	if found {
		p.at += len(word)
	}
	return found
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		column := 1 + utf8.RuneCountInString(p.text[p.lineStart:p.at])
		p.err = &SyntaxError{File: p.file, Line: p.line, Column: column, Problem: fmt.Sprintf(format, args...)}
	}
}

func (p *parser) expected(what string) {
	if r := p.peek(); r == end {
		p.fail("expected %s, but the file ends", what)
	} else {
		p.fail("expected %s, but found %q", what, r)
	}
}

func isLineBreak(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' }

func isBlank(r rune) bool {
	return isLineBreak(r) || r == '\t' || r == '\v' || r == '\f' || r == '\ufeff' || unicode.Is(unicode.Zs, r)
}

func (p *parser) skipBlank() {
	for {
		for isBlank(p.peek()) {
			p.next()
		}
		start, line := p.at, p.line
		switch {
		case p.accept("//"):
			for p.peek() != end && !isLineBreak(p.peek()) {
				p.next()
			}
		case p.accept("/*"):
			for !p.accept("*/") {
				if p.next() == end {
					p.fail("the comment that starts on line %d has no */", line)
					return
				}
			}
		default:
			return
		}
		p.comments = append(p.comments, span{start, p.at})
	}
}

func (p *parser) value(depth int) *Value {
	v := &Value{File: p.file, Line: p.line, lead: p.at, start: p.at}
	switch r := p.peek(); {
	case p.accept("{"):
		v.Kind, v.Items = Object, p.items("}", depth+1, p.member)
	case p.accept("["):
		v.Kind, v.Items = Array, p.items("]", depth+1, p.value)
	case r == '"' || r == '\'':
		v.Kind, v.Text = String, p.quoted()
	case p.accept("true"):
		v.Kind, v.Bool = Bool, true
	case p.accept("false"):
		v.Kind = Bool
	case p.accept("null"):
	default:
		v.Kind, v.Number = Number, p.number()
	}
	v.end = p.at
	return v
}

func (p *parser) items(closer string, depth int, item func(depth int) *Value) []*Value {
	if depth > MaxDepth {
		p.fail("values nest more than %d deep", MaxDepth)
	}
	var items []*Value
	for p.skipBlank(); p.err == nil && !p.accept(closer); p.skipBlank() {
		v := item(depth)
		items = append(items, v)
		if p.skipBlank(); p.accept(",") {
			v.comma = p.at - 1
		} else if p.peek() != rune(closer[0]) {
			p.expected("',' or '" + closer + "'")
		}
	}
	return items
}

func (p *parser) member(depth int) *Value {
	lead, line := p.at, p.line
	key := p.key()
	if p.skipBlank(); !p.accept(":") {
		p.expected("':' after the key")
	}
	p.skipBlank()
	v := p.value(depth)
	v.Key, v.lead, v.Line = key, lead, line
	return v
}
