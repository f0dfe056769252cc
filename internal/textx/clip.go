package textx

import (
	"strings"
	"unicode/utf8"
)

// Clip cuts text to at most limit bytes, notice included, between characters.
func Clip(text string, limit int, notice string) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len(notice)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + notice
}

// Excerpt cuts the middle out of a text of over limit bytes. It is for a
// command's output, whose verdict is in its last lines.
func Excerpt(text string, limit int) string {
	const gap = "\n⋯\n"
	if len(text) <= limit {
		return text
	}
	kept := (limit - len(gap)) / 2
	return strings.ToValidUTF8(text[:kept]+gap+text[len(text)-kept:], "")
}
