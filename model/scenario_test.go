package model_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/model/check"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata with what the machine does now")

func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no transcripts in testdata: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			stored, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			want := strings.ReplaceAll(string(stored), "\r\n", "\n")
			got, err := check.Replay(want)
			switch {
			case err != nil:
				t.Fatalf("%v\n%s", err, got)
			case *update:
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			case got != want:
				t.Errorf("the machine no longer does this; run with -update and read the diff. It does:\n%s", got)
			}
		})
	}
}
