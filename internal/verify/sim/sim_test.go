package sim

import (
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"
)

// A failure prints the -rapid.seed that replays it, and -rapid.checks sets the
// number of runs.
func TestSimulation(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		must(seed.Set("1"))
	}
	scratch := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(scratch, "")
		must(err)
		defer os.RemoveAll(dir)
		rapid.SyncTest(t, func(t *rapid.T) {
			// Rapid favours small numbers, which here would starve all but one choice.
			choose := func(n int) int { return int(rapid.Uint32().Draw(t, "") * 2654435761 >> 8 % uint32(n)) }
			w := newWorld(dir, choose, t.Fatalf)
			defer w.close()
			w.play(50 * rapid.IntRange(1, 5).Draw(t, "length"))
			w.finish()
		})
	})
}

func TestOneSeedGivesOneRun(t *testing.T) {
	run := func(seed uint64) (trace []string) {
		dir := t.TempDir()
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(dir, rand.New(rand.NewPCG(seed, 0)).IntN, t.Fatalf)
			defer w.close()
			w.play(250)
			w.finish()
			trace = w.trace
		})
		return trace
	}
	missing := []string{
		"crashes", "is killed", "reply lost", "send refresh", "fork read-back", "archive archive-thread", "run-on-node", "failing: true", "is reconfigured",
		"turn/steer", "close transact", "asked to detach", "answer reply-joined", "halt interrupt-joined", "send reply", "the terminal answers",
	}
	for seed := uint64(0); seed < 10 || len(missing) > 0 && seed < 200; seed++ {
		first, second := run(seed), run(seed)
		if !slices.Equal(first, second) {
			t.Fatalf("seed %d ran as\n%s\n\nand then as\n%s", seed, strings.Join(first, "\n"), strings.Join(second, "\n"))
		}
		missing = slices.DeleteFunc(missing, func(step string) bool { return strings.Contains(strings.Join(first, "\n"), step) })
	}
	if len(missing) > 0 {
		t.Errorf("no run has the steps %q", missing)
	}
}
