package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	// firstBound holds until a test's unmutated time is known.
	firstBound = 40 * time.Second
	// unmutatedBound only keeps a broken test from holding up the run.
	unmutatedBound = 5 * time.Minute
)

func hangBound(unmutated time.Duration) time.Duration { return 15*time.Second + 5*unmutated }

type mutant struct {
	site
	caught bool
	// passed counts the runs that reached the mutant and passed.
	passed int
}

// hunt is the state of a run. Its mutants are keyed by their place in the sample.
type hunt struct {
	run func(ctx context.Context, t test, on []int, bound time.Duration) (outcome, error)
	log io.Writer
	// spared are left off in this round.
	spared []int

	mu      sync.Mutex
	mutants map[int]*mutant
	// broken are the tests that do not pass unmutated, and so catch nothing.
	broken []string
}

// try runs a test with all living mutants on at once, so that the many tests
// that catch nothing cost one run each. A mutant is caught only when it then
// fails alone. Mutants that hide each other can thus lower the score, but never
// raise it.
func (h *hunt) try(ctx context.Context, t test) error {
	cleared := slices.Clone(h.spared)
	bound, proven := firstBound, false
	for {
		group := h.living(cleared)
		if len(group) == 0 {
			return nil
		}
		together, err := h.run(ctx, t, group, bound)
		if err != nil {
			return err
		}
		suspects := slices.DeleteFunc(group, func(i int) bool { return !slices.Contains(together.reached, i) })
		if together.verdict == passes {
			h.notePass(suspects...)
			return nil
		}
		if !proven {
			unmutated, err := h.run(ctx, t, nil, unmutatedBound)
			if err != nil {
				return err
			}
			if unmutated.verdict != passes {
				h.noteBroken(t)
				return nil
			}
			bound, proven = hangBound(unmutated.took), true
			if together.verdict == hangs && unmutated.took > firstBound/2 {
				continue // The test may only be slow.
			}
		}
		if len(suspects) == 0 {
			h.noteBroken(t)
			return nil
		}
		passed, err := h.narrow(ctx, t, suspects, bound)
		if err != nil {
			return err
		}
		cleared = append(cleared, passed...)
	}
}

// narrow looks for one culprit among suspects that failed together, and returns
// those that it saw pass. It takes more at a time while they pass, and fewer
// when they fail. It ends once any is caught, also by another test.
func (h *hunt) narrow(ctx context.Context, t test, suspects []int, bound time.Duration) (passed []int, err error) {
	for size := 1; len(suspects) > 0 && !h.anyCaught(suspects); {
		some := suspects[:min(size, len(suspects))]
		o, err := h.run(ctx, t, some, bound)
		switch {
		case err != nil:
			return nil, err
		case o.verdict != passes && len(some) > 1:
			suspects, size = some, len(some)/2
		case o.verdict != passes && slices.Contains(o.reached, some[0]):
			h.noteCatch(some[0], t, o.verdict)
		default:
			h.notePass(some...)
			passed = append(passed, some...)
			suspects = suspects[len(some):]
			size = max(1, min(2*size, len(suspects)/2))
		}
	}
	return passed, nil
}

// spare prepares a second round, for the survivors without a reason: one that
// has been caught since, or a harmless one, may have hidden them.
func (h *hunt) spare(harmless map[string]string) {
	h.spared = slices.DeleteFunc(h.living(nil), func(i int) bool { return harmless[h.mutants[i].name] == "" })
}

// living lists the uncaught mutants. The likeliest culprit comes first: the
// one that the fewest tests have let pass.
func (h *hunt) living(except []int) []int {
	h.mu.Lock()
	defer h.mu.Unlock()
	var living []int
	for i, m := range h.mutants {
		if !m.caught && !slices.Contains(except, i) {
			living = append(living, i)
		}
	}
	slices.SortFunc(living, func(a, b int) int {
		return cmp.Or(cmp.Compare(h.mutants[a].passed, h.mutants[b].passed), cmp.Compare(a, b))
	})
	return living
}

func (h *hunt) anyCaught(mutants []int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.ContainsFunc(mutants, func(i int) bool { return h.mutants[i].caught })
}

func (h *hunt) notePass(mutants ...int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, i := range mutants {
		h.mutants[i].passed++
	}
}

func (h *hunt) noteCatch(i int, t test, v verdict) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.mutants[i]; !m.caught {
		m.caught = true
		fmt.Fprintf(h.log, "caught %s: %s %s\n", m.name, t, v)
	}
}

func (h *hunt) noteBroken(t test) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Contains(h.broken, t.String()) {
		h.broken = append(h.broken, t.String())
	}
}
