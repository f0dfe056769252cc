// Package clip shortens text without breaking a character.
package clip

import "unicode/utf8"

// Bytes cuts text to at most limit bytes, notice included, between characters.
func Bytes(text string, limit int, notice string) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len(notice)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + notice
}
