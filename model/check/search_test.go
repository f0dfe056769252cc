package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

func mustHold(t testing.TB, b Bounds) Report {
	t.Helper()
	report, err := Search(t.Context(), b)
	if err != nil {
		t.Fatal(err)
	}
	if report.Violation != nil {
		t.Fatalf("%v\n%s", report.Violation, report.Violation.Transcript)
	}
	return report
}

func TestInvariantsHoldInEveryInterleaving(t *testing.T) {
	searches := []Bounds{
		{Operations: 1, Faults: 3},
		{Operations: 2, Faults: 1},
		{Operations: 3, Faults: 3, Scenes: []string{importScene}},
		{Operations: 3, Scenes: []string{"source", "forking", "fresh-fork", "family", "node", "adopted"}},
	}
	if raceDetector || testing.Short() {
		searches = []Bounds{{Operations: 1, Faults: 1}, {Operations: 2, Faults: 1, Scenes: []string{"source", "adopted"}}}
	}
	for _, b := range searches {
		t.Run(fmt.Sprintf("%d operations, %d faults", b.Operations, b.Faults), func(t *testing.T) {
			b.Workers = 2
			report := mustHold(t, b)
			t.Logf("%d cases, %d states, %d recoveries, depth %d", report.Cases, report.States, report.Recoveries, report.Depth)
		})
	}
}

func TestTheManualShowsWhatTheSearchSees(t *testing.T) {
	page, err := os.ReadFile("../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	manual := strings.ReplaceAll(string(page), "\r\n", "\n")
	diagram := mustHold(t, Bounds{Operations: 1, Faults: 1}).Diagram
	for transition := range mustHold(t, Bounds{Operations: 2, Faults: 1, Scenes: []string{"unlocked-fork"}}).Diagram {
		diagram[transition] = true
	}
	if want := "```mermaid\n" + diagram.Mermaid() + "```"; !strings.Contains(manual, want) {
		t.Errorf("docs/protocol.md should show\n%s", want)
	}
	for _, invariant := range Invariants() {
		if !strings.Contains(manual, "| "+string(invariant)+" |") {
			t.Errorf("docs/protocol.md does not state %s", invariant)
		}
	}
}

func TestWorkersVisitTheSameStates(t *testing.T) {
	b := Bounds{Operations: 2, Faults: 1, Scenes: []string{"node", "adopted"}}
	one := mustHold(t, b)
	b.Workers = 3
	if three := mustHold(t, b); one.States != three.States || one.Moves != three.Moves || one.Cases != one.Planned {
		t.Errorf("one worker: %+v\nthree: %+v", one, three)
	}
}

func TestAnUnfinishedSearchIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Search(ctx, Bounds{Operations: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadBoundsAreRefused(t *testing.T) {
	for _, b := range []Bounds{{}, {Operations: 4}, {Operations: 1, Faults: -1}, {Operations: 1, Faults: 6}, {Operations: 1, Scenes: []string{"nowhere"}}} {
		if _, err := Search(t.Context(), b); err == nil {
			t.Errorf("%+v is accepted", b)
		}
	}
}

// A pointer among a state's bytes would make the search skip states.
func TestAStateIsPlainNumbers(t *testing.T) {
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Bool, reflect.Uint8, reflect.Uint32:
		case reflect.Array:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				visit(field.Type)
			}
		default:
			t.Errorf("a state holds a %v", typ)
		}
	}
	visit(reflect.TypeFor[state]())
}

func BenchmarkSearch(b *testing.B) {
	moves := 0
	for b.Loop() {
		moves += mustHold(b, Bounds{Operations: 2, Faults: 1, Scenes: []string{"cold"}}).Moves
	}
	b.ReportMetric(float64(moves)/b.Elapsed().Seconds(), "moves/s")
}
