package catalog

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestASurveyBuildsOnTheOneBefore(t *testing.T) {
	home, longAgo := t.TempDir(), time.Unix(1e9, 0)
	add := func(day, digit string) string {
		path := filepath.Join(home, Sessions, "2026", "01", day, "rollout-2026-01-01T00-00-00-0000000"+digit+"-0000-7000-8000-000000000000.jsonl")
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, nil, 0o600))
		must(t, os.Chtimes(path, time.Time{}, longAgo))
		return path
	}
	resting, gone := add("01", "1"), add("02", "2")
	must(t, os.Chtimes(filepath.Dir(resting), time.Time{}, longAgo))
	first := beginSurvey(t.Context(), home, nil)()

	must(t, os.Chtimes(resting, time.Time{}, time.Now()))
	must(t, os.Remove(gone))
	want := map[string]bool{resting: true, add("02", "3"): true, add("03", "4"): true}
	files := beginSurvey(t.Context(), home, first)().strays(nil, math.MinInt64, longAgo.Unix())
	for _, file := range files {
		delete(want, file.Path())
	}
	if len(files) != 3 || len(want) != 0 {
		t.Errorf("the second survey has %v, and lacks %v", files, want)
	}
	if files := first.strays(nil, math.MinInt64, math.MaxInt64); len(files) != 2 {
		t.Errorf("the first survey now has %v", files)
	}
}
