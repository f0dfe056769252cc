package textx

import "unicode/utf8"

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
