package textx

import "testing"

func TestShellWord(t *testing.T) {
	for text, want := range map[string]string{"01a2-e277": "01a2-e277", "": "''", "a; b": "'a; b'", "it's": `'it'\''s'`, "a\n": "'a\n'"} {
		if got := ShellWord(text); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
