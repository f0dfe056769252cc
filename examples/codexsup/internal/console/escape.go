package console

import (
	"strings"

	"github.com/codexsup/go-sdk/internal/visible"
)

func inert(text string) string { return visible.Inert(strings.ReplaceAll(text, "\r\n", "\n")) }

// Line puts text on one line, so that it cannot pose as another row.
func Line(text string) string { return inert(strings.Join(strings.Fields(text), " ")) }

// Exact is [visible.Exact].
func Exact(text string) string { return visible.Exact(text) }
