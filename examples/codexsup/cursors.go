package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/privatefile"
)

// A cursor can fill several rows of a terminal, so a person is shown a short
// form. cursorFile has the latest whole ones, a line each.
const (
	cursorFile  = "cursors"
	keptCursors = 100
)

var shortCursor = regexp.MustCompile(`^(--cursor=)?(@[0-9a-f]{8})$`)

func shortFormOf(cursor string) string {
	sum := sha256.Sum256([]byte(cursor))
	return fmt.Sprintf("@%x", sum[:4])
}

func savedCursors() (path string, cursors []string, err error) {
	stateDir, err := codexsup.DefaultStateDir()
	path = filepath.Join(stateDir, cursorFile)
	data, _ := os.ReadFile(path) // with no file there are none
	return path, strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' }), err
}

// shortenCursor returns the cursor whole if it is short already, or cannot be kept.
func shortenCursor(cursor string) string {
	path, cursors, err := savedCursors()
	if err != nil || len(cursor) <= 2*shortKeyLength || strings.Contains(cursor, "\n") {
		return cursor
	}
	cursors = append(cursors[max(0, len(cursors)-keptCursors+1):], cursor)
	if privatefile.Write(path, []byte(strings.Join(cursors, "\n"))) != nil {
		return cursor
	}
	return shortFormOf(cursor)
}

// expandCursors makes each short cursor of a command line whole.
func expandCursors(args []string) ([]string, error) {
	args = slices.Clone(args)
	for i, arg := range options(args) {
		match := shortCursor.FindStringSubmatch(arg)
		if match == nil || match[1] == "" && (i == 0 || args[i-1] != "--cursor") {
			continue
		}
		_, cursors, err := savedCursors()
		at := slices.IndexFunc(cursors, func(cursor string) bool { return shortFormOf(cursor) == match[2] })
		if err != nil || at < 0 {
			return nil, usage("the cursor %s is too old, or is from another state folder; start again from the first page", match[2])
		}
		args[i] = match[1] + cursors[at]
	}
	return args, nil
}
