package jsonx

import (
	"io"

	"github.com/go-json-experiment/json"
)

// WriteIndented is [Indent] that never holds the whole text. Each Write ends
// between two tokens, and so between two characters.
func WriteIndented(w io.Writer, v any) error { return json.MarshalWrite(w, v, indented) }
