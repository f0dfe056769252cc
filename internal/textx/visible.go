package textx

import (
	"fmt"
	"strings"
	"unicode"
)

// acts reports whether a terminal would act on r instead of drawing it. The
// test is of one character, so a sequence that comes in pieces is caught too.
func acts(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// hides reports whether a reader could miss r, or take it for a plain space.
func hides(r rune) bool {
	return acts(r) || r > unicode.MaxASCII && (!unicode.IsPrint(r) || r == brailleBlank ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}

const brailleBlank = '\u2800'

func picture(r rune) string {
	if r < ' ' {
		return string('␀' + r)
	}
	return fmt.Sprintf("<U+%04X>", r)
}

func replace(text string, match func(rune) bool, with func(rune) string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, match) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if match(r) {
			out.WriteString(with(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Inert names the characters that a terminal would act on.
func Inert(text string) string { return replace(text, acts, picture) }

// InertJSON is Inert for JSON text, whose value it keeps.
func InertJSON(text string) string {
	return replace(text, acts, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

// Exact shows every character of text, the invisible ones by name. It is for
// what a person is asked to approve.
func Exact(text string) string { return replace(text, hides, picture) }
