package console

import (
	"fmt"
	"strings"
)

// pinned is the row that a person is typing on. It stays below all output,
// which meanwhile reaches the terminal in whole lines. The console's lock guards it.
type pinned struct {
	shown bool
	text  string
	// back is the cursor's distance from the end of text.
	back int
}

const eraseRow = "\r\x1b[K"

// eraseLocked leaves the row behind on a terminal that cannot redraw it.
func (c *Console) eraseLocked() string {
	if c.Err.live {
		return eraseRow
	}
	return "\n"
}

// pinLocked shows text as the row, with as little redrawing as it takes.
func (c *Console) pinLocked(text string, back int) {
	if !c.row.shown {
		c.clearLocked()
		c.endLinesLocked()
	}
	if more, grown := strings.CutPrefix(text, c.row.text); grown && back == 0 && c.row.back == 0 {
		c.Err.send(more)
		c.row = pinned{true, text, 0}
		return
	}
	c.row = pinned{true, text, back}
	c.Err.send(c.eraseLocked())
	c.drawRowLocked()
}

func (c *Console) drawRowLocked() {
	if c.Err.send(c.row.text); c.row.back > 0 && c.Err.live {
		c.Err.send(fmt.Sprintf("\x1b[%dD", c.row.back))
	}
}

// unpinLocked leaves lines, which may be none, in the row's place.
func (c *Console) unpinLocked(lines string) {
	if rest, grown := strings.CutPrefix(lines, c.row.text); grown && c.row.back == 0 {
		c.Err.send(rest)
	} else {
		c.Err.send(c.eraseLocked() + lines)
	}
	c.row = pinned{}
	for _, s := range []*Stream{c.Err, c.Out} {
		s.send(string(s.held))
		s.held = nil
	}
}

// aboveRowLocked writes the lines that text completes, and holds the rest.
func (s *Stream) aboveRowLocked(text string) {
	end := strings.LastIndexByte(text, '\n') + 1
	if end > 0 {
		s.console.Err.send(s.console.eraseLocked())
		s.send(string(s.held) + text[:end])
		s.held = nil
		s.console.drawRowLocked()
	}
	s.held = append(s.held, text[end:]...)
}

func (c *Console) endLinesLocked() {
	for _, s := range []*Stream{c.Out, c.Err} {
		if s.midLine && s.Width > 0 {
			s.writeLocked("\n")
		}
	}
}
