package check

import (
	"strings"
	"testing"
)

func TestReplayReadsAFileAsEditorsSaveIt(t *testing.T) {
	want, err := Replay("# note\n\n" + bound)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Replay("\ufeff" + strings.ReplaceAll(want, "\n", " \r\n")); err != nil || got != want {
		t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
	}
}

func TestReplayNamesTheLineThatCannotRun(t *testing.T) {
	for script, want := range map[string]string{
		"step a":                                     `line 1: "step a" cannot happen now`,
		"\ndo a p1 dance chat":                       `line 2: "dance" is not an operation`,
		"do a p1 send nowhere":                       `"nowhere" names no Chat`,
		"do z p1 send chat m2":                       "needs a slot",
		"run z":                                      "not a slot",
		"do a p1 send chat":                          "send needs a message",
		"do a p1 continue source":                    "continue needs a Chat",
		"do a p1 fork chat m2":                       "fork needs a child",
		"do a p1 archive":                            "archive needs a thread",
		continued + "run a to fork":                  "a ended before it came to fork",
		strings.Repeat(continued, 100):               "no room",
		bound + "begin a p1 sync chat\n" + continued: "a is still running",
		bound + "begin a p1 sync chat\ndo b p1 send chat m3": "b waits for another operation",
	} {
		if _, err := Replay(script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", script, err, want)
		}
	}
}
