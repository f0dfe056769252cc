package check

import "testing"

func BenchmarkSearch(b *testing.B) {
	moves := 0
	for b.Loop() {
		report, err := Search(b.Context(), Bounds{Operations: 2, Faults: 1, Scenes: []string{"cold"}})
		if err != nil || report.Violation != nil {
			b.Fatal(err, report.Violation)
		}
		moves += report.Moves
	}
	b.ReportMetric(float64(moves)/b.Elapsed().Seconds(), "moves/s")
}
