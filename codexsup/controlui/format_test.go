package controlui

import (
	"testing"

	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestFailureNamesAThreadShortlyButKeepsACommandWhole(t *testing.T) {
	const id = "01a2e277-aa7e-7b00-8452-78fc6d22d074"
	expect.Same(t, "the words", worded("thread "+id+" is held; run `codex resume "+id+"`"), "Thread 6d22d074 is held; run `codex resume "+id+"`.")
}

func TestIDStaysOneWordOfACommand(t *testing.T) {
	for id, want := range map[string]string{"01a2-e277": "01a2-e277", "a; b": "'a; b'", "it's": `'it'\''s'`, "a\n": "'a\n'"} {
		expect.Same(t, "the word", shellWord(id), want)
	}
}
