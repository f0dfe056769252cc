// Package fold makes titles comparable in any letter case and script.
package fold

import (
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Case returns the form in which text is searched.
func Case(text string) string { return norm.NFC.String(cases.Fold().String(text)) }
