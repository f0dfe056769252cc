package main

import (
	"os"
	"strings"
	"testing"
)

func TestPrintsFiguresAndTheDiagram(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), []string{"-operations=2", "-faults=0", "-scenes=source,node"}, &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"operations 2, faults 0:", "invariants hold", "pending --> ready: send", "[*] --> ready: continue"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestRunningOutOfTimeIsNoPass(t *testing.T) {
	var out strings.Builder
	err := run(t.Context(), []string{"-long", "-limit=0s"}, &out)
	if err == nil || !strings.Contains(err.Error(), "incomplete") || strings.Contains(out.String(), "hold") {
		t.Errorf("got %v after\n%s", err, &out)
	}
}

func TestReplaysAScenario(t *testing.T) {
	const path = "../../model/testdata/first-turn.txt"
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), []string{"-replay", path}, &out); err != nil || out.String() != strings.ReplaceAll(string(want), "\r\n", "\n") {
		t.Errorf("got %v after\n%s", err, &out)
	}
}
