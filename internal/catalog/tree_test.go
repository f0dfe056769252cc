package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkIdlePoll is what a home at rest costs once a second, with 50,000
// rollouts from 1,000 days.
func BenchmarkIdlePoll(b *testing.B) {
	root, day := b.TempDir(), time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	for i := range 1000 {
		dir := filepath.Join(root, day.AddDate(0, 0, i).Format("2006/01/02"))
		check(os.MkdirAll(dir, 0o700))
		for j := range 50 {
			check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("rollout-2024-01-01T00-00-00-%036d.jsonl", 50*i+j)), nil, 0o600))
		}
	}
	time.Sleep(coarsest)
	var rollouts tree
	var n news
	rollouts.rescan(root, &n)
	b.ReportAllocs()
	for b.Loop() {
		rollouts.rescan(root, &n)
	}
	if len(n.threads) > 0 {
		b.Fatalf("a home at rest had news of %d threads", len(n.threads))
	}
}
