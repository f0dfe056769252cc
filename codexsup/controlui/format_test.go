package controlui

import (
	"testing"

	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestFailureNamesAThreadShortlyButKeepsACommandWhole(t *testing.T) {
	const id = "01a2e277-aa7e-7b00-8452-78fc6d22d074"
	expect.Same(t, "the words", worded("thread "+id+" is held; run `codex resume "+id+"`"), "Thread 6d22d074 is held; run `codex resume "+id+"`.")
}
