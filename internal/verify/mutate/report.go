package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
)

const wantedPercent = 90

// report prints the survivors and the totals, and says what falls short.
func (h *hunt) report(w io.Writer, harmless map[string]string) error {
	for _, t := range h.broken {
		fmt.Fprintf(w, "not counted, as it fails without a mutant: %s\n", t)
	}
	tried, caught := map[string]int{}, map[string]int{}
	allCaught, unexplained := 0, 0
	for _, i := range slices.Sorted(maps.Keys(h.mutants)) {
		m := h.mutants[i]
		tried[path.Dir(m.file)]++
		switch {
		case m.caught:
			caught[path.Dir(m.file)]++
			allCaught++
		case harmless[m.name] != "":
			fmt.Fprintf(w, "harmless %s\n\t%s\n", m.site, harmless[m.name])
		default:
			unexplained++
			fmt.Fprintf(w, "SURVIVED %s\n\tpassing runs that reached it: %d\n", m.site, m.passed)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(tried)) {
		fmt.Fprintf(w, "%s: %d of %d caught\n", dir, caught[dir], tried[dir])
	}
	fmt.Fprintf(w, "in all: %d of %d caught (%.1f%%)\n", allCaught, len(h.mutants), 100*float64(allCaught)/float64(len(h.mutants)))
	var faults []error
	if 100*allCaught < wantedPercent*len(h.mutants) {
		faults = append(faults, fmt.Errorf("under %d%% of the mutants are caught", wantedPercent))
	}
	if unexplained > 0 {
		faults = append(faults, fmt.Errorf("survivors that need a test, or a reason in harmless.go: %d", unexplained))
	}
	return errors.Join(faults...)
}
