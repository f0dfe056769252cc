package main

import (
	"context"
	"io"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// huntOf has n mutants, and a test that reaches them all and ends as judge says.
func huntOf(n int, judge func(on []int) verdict) *hunt {
	h := &hunt{log: io.Discard, mutants: map[int]*mutant{}}
	var all []int
	for i := range n {
		h.mutants[i] = &mutant{site: site{name: strconv.Itoa(i)}}
		all = append(all, i)
	}
	h.run = func(_ context.Context, _ test, on []int, _ time.Duration) (outcome, error) {
		return outcome{verdict: judge(on), reached: all}, nil
	}
	return h
}

func TestOnlyAMutantThatFailsAloneIsCaught(t *testing.T) {
	h := huntOf(5, func(on []int) verdict {
		switch {
		case slices.Contains(on, 3):
			return hangs
		case slices.Contains(on, 1), slices.Contains(on, 0) && slices.Contains(on, 4):
			return fails
		}
		return passes
	})
	expect.OK(t, h.try(t.Context(), test{}))
	if got := slices.Sorted(slices.Values(h.living(nil))); !slices.Equal(got, []int{0, 2, 4}) {
		t.Errorf("the survivors are %v", got)
	}
}

func TestASecondRoundCatchesWhatAHarmlessMutantHid(t *testing.T) {
	h := huntOf(2, func(on []int) verdict {
		if slices.Equal(on, []int{1}) {
			return fails
		}
		return passes
	})
	expect.OK(t, h.try(t.Context(), test{}))
	h.spare(map[string]string{"0": "a reason"})
	expect.OK(t, h.try(t.Context(), test{}))
	expect.Same(t, "the survivors", h.living(nil), []int{0})
}

func TestATestThatFailsUnmutatedCatchesNothing(t *testing.T) {
	h := huntOf(2, func([]int) verdict { return fails })
	expect.OK(t, h.try(t.Context(), test{}))
	if living := h.living(nil); len(living) != 2 || len(h.broken) != 1 {
		t.Errorf("the survivors are %v, and the broken tests %v", living, h.broken)
	}
}

func TestARunNeedsItsShareAndAReasonForEachSurvivor(t *testing.T) {
	reasons := map[string]string{"0": "a reason", "1": "a reason"}
	for _, c := range []struct {
		survivors []int
		ok        bool
	}{{nil, true}, {[]int{0}, true}, {[]int{2}, false}, {[]int{0, 1}, false}} {
		h := huntOf(10, nil)
		for i, m := range h.mutants {
			m.caught = !slices.Contains(c.survivors, i)
		}
		if err := h.report(io.Discard, reasons); (err == nil) != c.ok {
			t.Errorf("with the survivors %v: %v", c.survivors, err)
		}
	}
}
