package json5

import (
	"cmp"
	"slices"
	"strings"
)

// String returns the document's text.
func (d *Document) String() string { return d.text }

// Literal returns the text of a value, without the indentation of its line.
func (d *Document) Literal(v *Value) string {
	return reindent(d.text[v.start:v.end], d.indentAt(v.lead), "")
}

// Set puts literal at the end of keys. On the way it makes an object of
// whatever is absent or something else.
func (d *Document) Set(keys []string, literal string) error {
	v, style := d.Root, style{multiline: true, quoted: true}
	for i, key := range keys {
		style = d.styleOf(v, style)
		var err error
		switch member := v.At(key); {
		case member != nil:
			v = member
			continue
		case !v.Is(Object):
			err = d.Replace(v, "{}")
		case i == len(keys)-1:
			return d.add(v, style, key, literal)
		default:
			err = d.add(v, style, key, "{}")
		}
		if err != nil {
			return err
		}
		return d.Set(keys, literal)
	}
	return d.Replace(v, literal)
}

// Insert adds a member to an object, right after the member before.
func (d *Document) Insert(before *Value, key, literal string) error {
	gap := " "
	if d.startsLine(before.lead) {
		gap = d.newline + d.margin(before.lead)
	}
	style := d.styleOf(d.Root, style{quoted: d.text[before.lead] == '"'})
	return d.apply(splice{span{before.end, before.end}, "," + gap + style.key(key) + ": " + literal})
}

// Append adds an element to the end of an array.
func (d *Document) Append(array *Value, literal string) error {
	if len(array.Items) == 0 {
		return d.apply(splice{span{array.start + 1, array.start + 1}, literal})
	}
	last := array.Items[len(array.Items)-1]
	if !d.startsLine(last.lead) {
		return d.apply(splice{span{last.end, last.end}, ", " + literal})
	}
	// A comment after the last element stays on its line.
	end, line := max(last.end, last.comma+1), d.newline+d.margin(last.lead)+literal
	if rest, _, _ := strings.Cut(d.text[end:], d.newline); strings.HasPrefix(strings.TrimSpace(rest), "//") {
		end += len(rest)
	}
	if last.comma != 0 {
		return d.apply(splice{span{end, end}, line + ","})
	}
	return d.apply(splice{span{last.end, end}, "," + d.text[last.end:end] + line})
}

// Replace puts literal in place of v and of the comments inside it.
func (d *Document) Replace(v *Value, literal string) error {
	return d.apply(splice{span{v.start, v.end}, reindent(literal, "", d.indentAt(v.lead))})
}

// Remove takes the items that match out of an array or object. Their comments
// stay where the items were.
func (d *Document) Remove(from *Value, match func(*Value) bool) error {
	var splices []splice
	var kept *Value
	for _, item := range from.Items {
		if match(item) {
			splices = append(splices, d.removal(item))
		} else {
			kept = item
		}
	}
	if kept != nil && kept.comma != 0 && from.Items[len(from.Items)-1].comma == 0 {
		// The item that is now last loses its comma, with the gap to the next.
		comma := span{kept.comma, kept.comma + 1}
		next := splices[slices.IndexFunc(splices, func(s splice) bool { return s.start > kept.comma })]
		if strings.Trim(d.text[comma.end:next.start], " \t") == "" {
			comma.end = next.start
		}
		splices = append(splices, splice{span: comma})
	}
	return d.apply(splices...)
}

func (d *Document) removal(item *Value) splice {
	s := splice{span: span{item.lead, max(item.end, item.comma+1)}}
	first, _ := slices.BinarySearchFunc(d.comments, s.start, func(c span, at int) int { return cmp.Compare(c.start, at) })
	var comments strings.Builder
	for _, c := range d.comments[first:] {
		if c.start >= s.end {
			break
		}
		comments.WriteString(d.text[c.start:c.end] + d.newline + d.margin(item.lead))
	}
	s.text = comments.String()

	rest := strings.TrimLeft(d.text[s.end:], " \t")
	switch {
	case d.startsLine(item.lead) && strings.HasPrefix(rest, d.newline):
		// Nothing else is on its lines, so they go too.
		indent := d.margin(item.lead)
		s.start, s.end = s.start-len(indent), len(d.text)-len(rest)+len(d.newline)
		s.text = strings.TrimSuffix(indent+s.text, indent)
	case item.comma != 0:
		s.end = len(d.text) - len(rest)
	}
	return s
}

func (d *Document) add(object *Value, style style, key, literal string) error {
	member := style.key(key) + ": " + literal
	if style.trailingComma {
		member += ","
	}

	// The member goes after all that the object holds, so that a comment at
	// the end of a line stays with that line.
	closer := object.end - 1
	at := len(strings.TrimRightFunc(d.text[:closer], isBlank))
	var afterComment bool
	for _, c := range d.comments {
		if c.start < at && at <= c.end {
			at, afterComment = c.end, true
		}
	}
	var splices []splice
	outer := d.indentAt(object.lead)
	indent := outer + d.indentStep()
	if n := len(object.Items); n > 0 {
		last := object.Items[n-1]
		if last.comma == 0 {
			splices = append(splices, splice{span{last.end, last.end}, ","})
		}
		if d.startsLine(last.lead) {
			indent = d.margin(last.lead)
		}
	}
	switch {
	case style.multiline || afterComment:
		member = d.newline + indent + reindent(member, "", indent)
		if !d.startsLine(closer) {
			member += d.newline + outer
		}
	case at == closer && len(object.Items) == 0:
		member = " " + member + " "
	default:
		member = " " + member
	}
	return d.apply(append(splices, splice{span{at, at}, member})...)
}

type splice struct {
	span
	text string
}

// apply makes the splices, which must not overlap. A result that does not
// parse leaves the document as it was.
func (d *Document) apply(splices ...splice) error {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var text strings.Builder
	done := 0
	for _, s := range splices {
		text.WriteString(d.text[done:s.start])
		text.WriteString(s.text)
		done = s.end
	}
	text.WriteString(d.text[done:])
	edited, err := Parse(d.Root.File, text.String())
	if err == nil {
		*d = *edited
	}
	return err
}
