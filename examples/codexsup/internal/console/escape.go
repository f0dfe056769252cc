package console

import (
	"strings"

	"github.com/codexsup/go-sdk/internal/textx"
)

func inert(text string) string { return textx.Inert(strings.ReplaceAll(text, "\r\n", "\n")) }

// Line puts text on one line, so that it cannot pose as another row.
func Line(text string) string { return inert(strings.Join(strings.Fields(text), " ")) }

// Exact is [textx.Exact].
func Exact(text string) string { return textx.Exact(text) }
