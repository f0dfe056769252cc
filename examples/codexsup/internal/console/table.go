package console

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Column describes one column of a table. A column with no text is left out.
type Column struct {
	Title string
	// Least is how narrow the column is made before an optional one goes, or 0 if it is never cut.
	Least int
	// KeepEnd cuts the start of a cell, which suits a path.
	KeepEnd bool
	// Right aligns the cells at their ends, which suits numbers.
	Right bool
	// Optional columns go, the last first, when cutting is not enough.
	Optional bool
}

// Cell is one piece of text in a table.
type Cell struct {
	Text  string
	Style Style
}

const (
	gap = 2
	// narrowest is where cutting ends, even if the table then overflows.
	narrowest = 6
	// tablePiece is how many bytes of a long table are held before they are written.
	tablePiece = 8 << 10
)

// Table writes rows under a heading, fitted to the stream's width.
func (s *Stream) Table(columns []Column, rows [][]Cell) {
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i := range row {
			row[i].Text = Line(row[i].Text)
			widths[i] = max(widths[i], displaywidth.String(row[i].Text))
		}
	}
	heading := make([]Cell, len(columns))
	for i, column := range columns {
		if heading[i] = (Cell{column.Title, Dim}); widths[i] > 0 {
			widths[i] = max(widths[i], len(column.Title))
		}
	}
	if s.Width > 0 {
		fit(columns, widths, s.Width)
	}
	var out strings.Builder
	for _, row := range slices.Concat([][]Cell{heading}, rows) {
		owed := 0
		for i, cell := range row {
			if widths[i] == 0 {
				continue
			}
			text := cut(cell.Text, widths[i], columns[i].KeepEnd)
			spare := widths[i] - displaywidth.String(text)
			if columns[i].Right {
				owed, spare = owed+spare, 0
			}
			if text != "" {
				out.WriteString(strings.Repeat(" ", owed) + s.styled(cell.Style, text))
				owed = 0
			}
			owed += spare + gap
		}
		out.WriteByte('\n')
		if out.Len() >= tablePiece {
			s.write(out.String())
			out.Reset()
		}
	}
	s.write(out.String())
}

// fit narrows widths to limit. A width of 0 drops its column.
func fit(columns []Column, widths []int, limit int) {
	least := make([]int, len(widths))
	for i, column := range columns {
		if least[i] = widths[i]; column.Least > 0 {
			least[i] = min(widths[i], column.Least)
		}
	}
	for i, column := range slices.Backward(columns) {
		if column.Optional && span(least) > limit {
			widths[i], least[i] = 0, 0
		}
	}
	for i := range widths {
		widths[i] = min(widths[i], max(limit, least[i]))
	}
	for span(widths) > limit {
		// The column that is widest for its needs gives way.
		loosest := -1
		for i := range widths {
			if columns[i].Least > 0 && widths[i] > min(least[i], narrowest) && (loosest < 0 || widths[i]*least[loosest] > widths[loosest]*least[i]) {
				loosest = i
			}
		}
		if loosest < 0 {
			return
		}
		widths[loosest]--
	}
}

func span(widths []int) int {
	total := -gap
	for _, width := range widths {
		if width > 0 {
			total += width + gap
		}
	}
	return total
}

func cut(text string, width int, keepEnd bool) string {
	excess := displaywidth.String(text) - width
	if excess <= 0 {
		return text
	}
	if !keepEnd {
		return displaywidth.TruncateString(text, width, "…")
	}
	for graphemes := displaywidth.StringGraphemes(text); excess >= 0 && graphemes.Next(); {
		excess -= graphemes.Width()
		text = text[len(graphemes.Value()):]
	}
	return "…" + text
}

// Fit returns text on one line, cut to leave room for indent more columns.
func (s *Stream) Fit(text string, indent int) string {
	if s.Width == 0 {
		return Line(text)
	}
	return cut(Line(text), max(s.Width-indent, 1), false)
}

// Wrap breaks text between words, to stand indent columns in. It never breaks
// a word, so that a path can still be copied.
func (s *Stream) Wrap(text string, indent int) string {
	var out strings.Builder
	used := indent
	for i, word := range strings.Fields(Line(text)) {
		width := displaywidth.String(word)
		if i > 0 && s.Width > 0 && used+1+width > s.Width {
			out.WriteString("\n" + strings.Repeat(" ", indent))
			used = indent
		} else if i > 0 {
			out.WriteByte(' ')
			used++
		}
		out.WriteString(word)
		used += width
	}
	return out.String()
}
