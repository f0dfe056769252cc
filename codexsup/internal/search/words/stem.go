package words

import "bytes"

// stem gives the forms of an English word one spelling, which need not be a
// word: "retries", "retried" and "retrying" all become "retri". It takes a
// folded word, overwrites it, and never changes its first letter.
func stem(w []byte) []byte {
	if len(w) < 3 || w[len(w)-1]-'a' >= 26 {
		return w
	}
	if plain := irregular(w); plain != "" {
		w = append(w[:0], plain...)
	}
	w = withoutTense(withoutPlural(w))
	last := len(w) - 1
	if w[last] == 'y' && last > 1 && !isVowel(w, last-1) {
		w[last] = 'i'
	}
	if len(w) > 6 {
		w = withoutDerivation(w)
	}
	switch last = len(w) - 1; {
	case w[last] == 'e' && last > 1 && !isShort(w[:last]):
		return w[:last]
	case last > 5 && has(w, "ll"): // cancelled, controlling
		return w[:last]
	}
	return w
}

func irregular(w []byte) string {
	switch string(w) {
	case "ran":
		return "run"
	case "wrote", "written":
		return "write"
	case "broke", "broken":
		return "break"
	case "threw", "thrown":
		return "throw"
	case "built":
		return "build"
	case "caught":
		return "catch"
	case "sent":
		return "send"
	case "hung":
		return "hang"
	case "found":
		return "find"
	case "made":
		return "make"
	case "children":
		return "child"
	case "indices":
		return "index"
	}
	return ""
}

func withoutPlural(w []byte) []byte {
	switch n := len(w); {
	case w[n-1] != 's' || has(w, "ss") || n == 3 && isVowel(w, 1):
		return w
	case n > 5 && (has(w, "uses") || has(w, "ases")): // statuses, aliases: as the singular ends up
		return w[:n-2]
	case n > 4 && has(w, "us"), has(w, "alias"):
		return w
	default:
		return w[:n-1]
	}
}

func withoutTense(w []byte) []byte {
	var rest []byte
	switch n := len(w); {
	case has(w, "ed") && !has(w, "eed"):
		rest = w[:n-2]
	case has(w, "ing"):
		rest = w[:n-3]
	}
	switch n := len(rest); {
	case n < 2 || !bytes.ContainsAny(rest, "aeiouy"):
		return w
	case n > 3 && rest[n-1] == rest[n-2] && bytes.IndexByte([]byte("bdgmnprt"), rest[n-1]) >= 0:
		return rest[:n-1]
	case isShort(rest):
		return append(rest, 'e')
	}
	return rest
}

// withoutDerivation joins nouns to their verbs: "migration", "deployment".
func withoutDerivation(w []byte) []byte {
	cut := func(ending string) {
		const shortest = 5
		if len(w)-len(ending) >= shortest && has(w, ending) {
			w = w[:len(w)-len(ending)]
		}
	}
	if has(w, "tion") || has(w, "ssion") {
		cut("ion")
	}
	cut("li")
	cut("ate")
	cut("at")
	cut("ment")
	return w
}

func has(w []byte, ending string) bool {
	return len(w) >= len(ending) && string(w[len(w)-len(ending):]) == ending
}

func isVowel(w []byte, at int) bool {
	c := w[at]
	return c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u' || c == 'y' && at > 0 && !isVowel(w, at-1)
}

// isShort reports whether w is one syllable that a silent e would make another
// word of, as "not" and "plan" are.
func isShort(w []byte) bool {
	last := len(w) - 1
	if last < 1 || isVowel(w, last) || !isVowel(w, last-1) || w[last] == 'w' || w[last] == 'x' || w[last] == 'y' {
		return false
	}
	for at := range last - 1 {
		if isVowel(w, at) {
			return false
		}
	}
	return true
}
