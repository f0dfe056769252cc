package nodecmd_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/nodecmd"
)

func TestLinesSurviveBeingCutIntoChunks(t *testing.T) {
	want := []string{"short", "x" + strings.Repeat("😀", nodecmd.MaxChunk), "", strings.Repeat("é", nodecmd.MaxChunk)}
	var got []string
	var lines nodecmd.Lines
	for chunk := range nodecmd.Chunks([]byte(strings.Join(want, "\n") + "\n")) {
		if len(chunk) > nodecmd.MaxChunk || !utf8.ValidString(chunk) {
			t.Fatalf("a chunk of %d bytes is too long or cut inside a character", len(chunk))
		}
		if err := lines.Add(chunk, func(line []byte) error { got = append(got, string(line)); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatal("the lines changed on the way")
	}
}

func TestALineWithNoEndIsRefused(t *testing.T) {
	var lines nodecmd.Lines
	if err := lines.Add(strings.Repeat("x", nodecmd.MaxReply), nil); err != nil {
		t.Fatal(err)
	}
	if err := lines.Add("x", nil); !errors.Is(err, nodecmd.ErrTooLarge) {
		t.Fatalf("got %v", err)
	}
}
