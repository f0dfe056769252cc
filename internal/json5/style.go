package json5

import (
	"strconv"
	"strings"
)

// style is how an object's members are written.
type style struct{ multiline, quoted, trailingComma bool }

func (s style) key(name string) string {
	if s.quoted || name == "" || strings.ContainsFunc(name, func(r rune) bool { return !inIdentifier(r, true) }) {
		return strconv.Quote(name)
	}
	return name
}

// styleOf gives an empty object the style of the one around it.
func (d *Document) styleOf(v *Value, outer style) style {
	if !v.Is(Object) || len(v.Items) == 0 {
		return outer
	}
	first, last := v.Items[0], v.Items[len(v.Items)-1]
	// Keys such as "a-b" have quotes in any style, so one bare key on the way decides.
	quoted := outer.quoted
	for _, member := range v.Items {
		quoted = quoted && d.text[member.lead] == '"'
	}
	return style{multiline: d.startsLine(first.lead), quoted: quoted, trailingComma: last.comma != 0}
}

func newlineOf(text string) string {
	switch i := strings.IndexAny(text, "\r\n"); {
	case i < 0:
		return "\n"
	case strings.HasPrefix(text[i:], "\r\n"):
		return "\r\n"
	default:
		return text[i : i+1]
	}
}

// margin returns the spaces and tabs just before an offset.
func (d *Document) margin(at int) string {
	return d.text[len(strings.TrimRight(d.text[:at], " \t")):at]
}

func (d *Document) startsLine(at int) bool {
	at -= len(d.margin(at))
	return at > 0 && (d.text[at-1] == '\n' || d.text[at-1] == '\r')
}

// indentAt returns the indentation of the line that holds an offset.
func (d *Document) indentAt(at int) string {
	line := d.text[strings.LastIndexAny(d.text[:at], "\r\n")+1 : at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *Document) indentStep() string {
	if items := d.Root.Items; len(items) > 0 && d.startsLine(items[0].lead) {
		return d.margin(items[0].lead)
	}
	return "  "
}

// reindent leaves alone a literal in which a string may go on over a line
// break, since there the indentation is data.
func reindent(literal, from, to string) string {
	if strings.Contains(literal, "\\\n") || strings.Contains(literal, "\\\r") {
		return literal
	}
	return strings.ReplaceAll(literal, "\n"+from, "\n"+to)
}
