package jsonx

import "github.com/go-json-experiment/json/jsontext"

// Embedded reads a string that holds JSON, and is most of the input that is
// left. Such a string is thick with escaped quotes, which slow down the usual
// way. The JSON is not checked, nor is its UTF-8 mended.
func (s *Scanner) Embedded() Raw {
	if s.Peek() != '"' {
		s.Raw()
		return nil
	}
	rest := s.data[s.pos+1:]
	text := make([]byte, len(rest))
	for i, n := 0, 0; i < len(rest); i, n = i+1, n+1 {
		c := rest[i]
		if c == '"' {
			s.pos += i + len(`""`)
			return text[:n]
		}
		if c == '\\' {
			if i++; i == len(rest) || rest[i] != '"' && rest[i] != '\\' {
				break
			}
			c = rest[i]
		}
		text[n] = c
	}
	// Compact JSON needs no other escape, so this is rare.
	text, _ = jsontext.AppendUnquote(text[:0], s.Raw()) // as in TextLike
	return text
}
