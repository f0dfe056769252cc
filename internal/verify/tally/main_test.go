package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestOnlyANamedTestMayBeSkipped(t *testing.T) {
	const log = `{"Action":"output","Package":"p","Test":"TestA","Output":"no browser\n"}
{"Action":"skip","Package":"p","Test":"TestA"}
{"Action":"skip","Package":"empty"}
`
	for pattern, fails := range map[string]bool{"p TestA": false, "p TestB": true} {
		var out strings.Builder
		err := tally(strings.NewReader(log), &out, regexp.MustCompile(pattern))
		if (err != nil) != fails || strings.Contains(out.String(), "no browser") != fails {
			t.Errorf("with %q: %v, and %q", pattern, err, out.String())
		}
	}
}
