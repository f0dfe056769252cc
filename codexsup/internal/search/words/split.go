package words

import (
	"unicode"
	"unicode/utf8"
)

const (
	// A word longer than maxWord bytes is data, such as base64, and has no parts.
	maxWord = 128
	// In an identifier of more than manyParts, only runs of up to fewParts count.
	manyParts, fewParts = 8, 3
	// A hash is also known by its first shortHash to longHash digits.
	shortHash, longHash = 7, 12
)

// class is what a character does to a word.
type class uint8

const (
	gap class = iota
	lower
	upper
	digit
	// mark joins the character before it.
	mark
	// alone is a word by itself, as in the scripts that put no space between words.
	alone
)

var asciiClass = func() (classes [utf8.RuneSelf]class) {
	for c := range classes {
		classes[c] = classOf(rune(c))
	}
	return classes
}()

func classOf(r rune) class {
	const firstUnspaced, firstEmoji = 0x0E00, 0x1F300
	switch {
	case unicode.IsMark(r):
		return mark
	case r >= firstEmoji && unicode.Is(unicode.So, r), r == 'ー', r >= firstUnspaced && unicode.IsLetter(r) &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return alone
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r):
		return lower
	case unicode.IsNumber(r):
		return digit
	}
	return gap
}

func classAt(text []byte, at int) (c class, size int) {
	if text[at] < utf8.RuneSelf {
		return asciiClass[text[at]], 1
	}
	r, size := utf8.DecodeRune(text[at:])
	return classOf(r), size
}

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// word is a run of letters and digits.
type word struct {
	Span
	// alone is true for one character of a script without spaces.
	alone bool
	// whole is true if the word surely has no parts.
	whole bool
}

// nextWord returns the first word at or after from. It is empty if there is none.
func nextWord(text []byte, from int) (w word) {
	var first class
	at, size := from, 0
	for ; at < len(text); at += size {
		if first, size = classAt(text, at); first != gap && first != mark {
			break
		}
	}
	if at == len(text) {
		return word{Span: Span{at, at}}
	}
	w.Start, w.alone, w.whole = at, first == alone, true
	usual := lower
	if first == digit {
		usual = digit
	}
	for at += size; at < len(text); at += size {
		if c := text[at]; c-'a' < 26 && first <= upper {
			size = 1
			continue
		}
		var c class
		if c, size = classAt(text, at); c == gap || c == alone || w.alone && c != mark {
			break
		}
		w.whole = w.whole && (c == usual || c == mark)
	}
	w.End = at
	return w
}

// spans appends the pieces by which a word can be found: the whole, and each
// run of its parts. So "maxRetryCount" gives "retry" and "retrycount" too.
func (w word) spans(text []byte, into []Span) []Span {
	if w.whole || w.End-w.Start > maxWord {
		return append(into, w.Span)
	}
	if isHash(text[w.Start:w.End]) {
		for end := w.Start + shortHash; end < min(w.End, w.Start+longHash+1); end++ {
			into = append(into, Span{w.Start, end})
		}
		return append(into, w.Span)
	}
	var room [maxWord + 1]int
	cuts := w.cuts(text, room[:0])
	parts, longest := len(cuts)-1, manyParts
	if parts > manyParts {
		into, longest = append(into, w.Span), fewParts
	}
	for first := range parts {
		for last := first; last < min(parts, first+longest); last++ {
			into = append(into, Span{cuts[first], cuts[last+1]})
		}
	}
	return into
}

// cuts appends where each part begins, and then the word's end.
func (w word) cuts(text []byte, into []int) []int {
	before, beforeAt := gap, w.Start
	for at := w.Start; at < w.End; {
		c, size := classAt(text, at)
		switch {
		case c == mark:
			at += size
			continue
		case c == lower && before == upper:
			// The last capital of "HTTPServer" begins the next part.
			if into[len(into)-1] != beforeAt {
				into = append(into, beforeAt)
			}
		case c != before:
			into = append(into, at)
		}
		before, beforeAt = c, at
		at += size
	}
	return append(into, w.End)
}

func isHash(text []byte) bool {
	digits := 0
	for _, c := range text {
		if c-'0' < 10 {
			digits++
		} else if (c|' ')-'a' >= 6 {
			return false
		}
	}
	return len(text) >= shortHash && digits > 0
}
