package textx

import (
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold makes text comparable in any letter case and script.
func Fold(text string) string { return norm.NFC.String(cases.Fold().String(text)) }
