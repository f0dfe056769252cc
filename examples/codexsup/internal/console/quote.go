package console

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Quote writes all of text behind a bar, so that none of it can pose as the
// program's own words. A line that is too long goes on behind another mark.
// It returns the number of rows that it wrote.
func (s *Stream) Quote(text string, style func(line string) Style) (rows int) {
	var out strings.Builder
	for line := range strings.Lines(inert(text)) {
		bar, look := "  │ ", style(line)
		for _, piece := range s.fold(strings.TrimSuffix(line, "\n"), s.Width-displaywidth.String(bar)) {
			out.WriteString(s.styled(Dim, bar) + s.styled(look, piece) + "\n")
			bar = "  ┆ "
			rows++
		}
	}
	s.write(out.String())
	return rows
}

// Look gives every line the style.
func (style Style) Look(string) Style { return style }

// DiffLook gives a line of a unified diff its style.
func DiffLook(line string) Style {
	switch {
	case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		return Bold
	case strings.HasPrefix(line, "+"):
		return Green
	case strings.HasPrefix(line, "-"):
		return Red
	case strings.HasPrefix(line, "@@"):
		return Cyan
	}
	return Plain
}

func (s *Stream) fold(line string, width int) (pieces []string) {
	if s.Width == 0 {
		return []string{line}
	}
	line = strings.ReplaceAll(line, "\t", "    ")
	start, end, used := 0, 0, 0
	for graphemes := displaywidth.StringGraphemes(line); graphemes.Next(); {
		if used > 0 && used+graphemes.Width() > width {
			pieces = append(pieces, line[start:end])
			start, used = end, 0
		}
		end += len(graphemes.Value())
		used += graphemes.Width()
	}
	return append(pieces, line[start:])
}
