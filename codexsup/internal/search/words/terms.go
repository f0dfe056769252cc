package words

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/codexsup/go-sdk/internal/textx"
)

// maxTerm is how many bytes of a word are indexed.
const maxTerm = 40

// AppendTerms appends a text's terms, each followed by a space, and counts its
// words. A term holds no ASCII but small letters and digits.
func AppendTerms(dst, text []byte) (_ []byte, words int) {
	var room [manyParts * manyParts]Span
	var (
		before word
		recent recentTerms
	)
	for w := nextWord(text, 0); w.Start < w.End; before, w = w, nextWord(text, w.End) {
		words++
		for _, span := range w.spans(text, room[:0]) {
			if piece := text[span.Start:span.End]; !recent.has(piece) {
				dst = append(appendTerm(dst, piece), ' ')
			}
		}
		// One such character says little, so each pair is a term as well.
		if w.alone && before.alone && before.End == w.Start {
			dst = append(appendTerm(dst, text[before.Start:w.End]), ' ')
		}
	}
	return dst, words
}

// recentTerms spares the index most repeats of a short word, which are a third of all words.
type recentTerms [128]uint64

// has also remembers the word.
func (r *recentTerms) has(word []byte) bool {
	if len(word) > 8 {
		return false
	}
	var packed uint64
	for _, c := range word {
		packed = packed<<8 | uint64(c)
	}
	slot := &r[packed*0x9e3779b97f4a7c15>>57]
	was := *slot
	*slot = packed
	return was == packed
}

func appendTerm(dst, word []byte) []byte {
	start := len(dst)
	dst = appendFolded(dst, word)
	dst = append(dst[:start], stem(dst[start:])...)
	return dst[:min(len(dst), start+maxTerm)]
}

// appendFolded takes case, accents and width out of a word.
func appendFolded(dst, word []byte) []byte {
	start := len(dst)
	for _, c := range word {
		if c >= utf8.RuneSelf {
			return appendFoldedSlowly(dst[:start], word)
		}
		dst = append(dst, c|' ') // A digit has that bit already.
	}
	return dst
}

func appendFoldedSlowly(dst, word []byte) []byte {
	if c, _ := classAt(word, 0); c == alone && norm.NFKC.IsNormal(word) && !strings.ContainsRune(string(word), emojiStyle) {
		return append(dst, word...)
	}
	plain := strings.Map(func(r rune) rune {
		const firstAccent, lastAccent = 0x300, 0x36F
		if firstAccent <= r && r <= lastAccent || r == emojiStyle || r < utf8.RuneSelf && asciiClass[r] == gap {
			return -1
		}
		return r
	}, norm.NFKD.String(string(word)))
	if plain == "" {
		return append(dst, word...)
	}
	return append(dst, textx.Fold(plain)...)
}

// emojiStyle asks that the character before it be drawn in colour.
const emojiStyle = '\uFE0F'
