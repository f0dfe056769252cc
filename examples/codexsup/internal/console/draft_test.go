package console

import (
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"
)

func typeKeys(d *draft, keys string) {
	for keys != "" {
		key := nextKey(keys)
		d.press(key)
		keys = keys[len(key):]
	}
}

func TestKeysEditAsInAShell(t *testing.T) {
	const left, up, down = "\x1b[D", "\x1b[A", "\x1b[B"
	for keys, want := range map[string]string{
		"caté\x7f\x7f":                 "ca",
		"ac" + left + "b":              "abc",
		"one two \x17three":            "one three",
		"bc\x01a\x05d":                 "abcd",
		"abc" + left + "\x15":          "c",
		"ab\x01\x1b[3~":                "b",
		"a\r\nb\rc\td":                 "a\nb\nc\td",
		"a\x1b[24~\x00\x1bb":           "a",
		"half" + up:                    "second",
		"half" + up + up + up:          "first",
		"half" + up + down + down:      "half",
		"\x7f\x17" + left + "\x1b[C\v": "",
	} {
		d := draft{history: []string{"first", "second"}}
		if typeKeys(&d, keys); d.String() != want {
			t.Errorf("%q gave %q, want %q", keys, d.String(), want)
		}
	}
}

func TestADraftOfAnyLengthFitsItsRow(t *testing.T) {
	var d draft
	typeKeys(&d, strings.Repeat("wide 漢字\u202e\n", 1000))
	for range 200 {
		text, back := d.view(40)
		if width := displaywidth.String(text); width > 40 || back > width || strings.ContainsAny(text, "\n\u202e") {
			t.Fatalf("the row is %q, with the cursor %d back", text, back)
		}
		d.press("\x1b[D")
	}
}
