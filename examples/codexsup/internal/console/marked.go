package console

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// highlight is bold and yellow.
const highlight Style = "1;33"

// Marked writes one paragraph, of which every second piece stands out: in
// colour, or else between « and ». It breaks lines between words, to stand
// indent columns in.
func (s *Stream) Marked(pieces []string, indent int) {
	var out strings.Builder
	used := 0
	for i, piece := range pieces {
		style := Plain
		if i%2 == 1 && s.colour {
			style = highlight
		} else if i%2 == 1 {
			piece = "«" + piece + "»"
		}
		for word := range strings.SplitAfterSeq(inert(strings.ReplaceAll(piece, "\n", " ")), " ") {
			width := displaywidth.String(word)
			if s.Width > 0 && used > indent && used+width > s.Width && strings.HasSuffix(strings.TrimSuffix(out.String(), "\x1b[m"), " ") {
				out.WriteByte('\n')
				used = 0
			}
			if used == 0 {
				out.WriteString(strings.Repeat(" ", indent))
				used = indent
			}
			out.WriteString(s.styled(style, word))
			used += width
		}
	}
	s.write(out.String() + "\n")
}
