package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

func (s *speed) report(out io.Writer) {
	s.reportOpenClaw(out)
	for _, size := range s.threads {
		s.printGrid(out, fmt.Sprintf("%d threads", size), size, s.medianCell)
		s.printGrid(out, fmt.Sprintf("%d threads: ours / bare Codex", size), size, s.bareCell)
		if s.baseline != "" {
			s.printGrid(out, fmt.Sprintf("%d threads: ours / the baseline", size), size, s.baselineCell)
		}
	}
	fmt.Fprint(out, "\nThe limit for a transcript, a turn or an archive is bare Codex, plus 10% or 3 ms, whichever is more, plus its synced commits. "+
		"A later turn must also be within 10 ms of bare, and a one-shot first page within 1.25x. "+
		"Bare Codex beside the one-shot CLI starts anew for each call.\n")
	if last := len(s.threads) - 1; last > 0 {
		small, large := s.threads[last-1], s.threads[last]
		heading := fmt.Sprintf("Growth from %d to %d threads (at most %dx)", small, large, large/small)
		s.printGrid(out, heading, large, func(at series) string { return s.growthCell(at, small) })
	}
	s.reportCosts(out)
	if len(s.failures) > 0 {
		fmt.Fprintf(out, "\n### Failed\n\n- %s\n", strings.Join(s.failures, "\n- "))
	}
}

// printGrid has a row for each feature and a column for each interface.
func (s *speed) printGrid(out io.Writer, heading string, size int, cell func(series) string) {
	columns := []string{""}
	for _, subject := range interfaces {
		if s.wants(subject.part) {
			columns = append(columns, subject.title)
		}
	}
	var rows [][]string
	for _, f := range features {
		row := []string{string(f)}
		for _, title := range columns[1:] {
			row = append(row, cell(series{threads: size, subject: title, feature: f}))
		}
		if strings.Join(row[1:], "") != "" {
			rows = append(rows, row)
		}
	}
	printTable(out, heading, columns, rows)
}

// ceilings are the targets that need nothing to compare with.
var ceilings = map[feature]float64{showing: 250, peakOwn: 30}

func against(value, limit float64) string {
	return fmt.Sprintf("(limit %s, %s)", number(limit), verdict(value <= limit))
}

func (s *speed) medianCell(at series) string {
	value, measured := s.median(at)
	switch limit := ceilings[at.feature]; {
	case !measured:
		return ""
	case math.IsInf(value, 1):
		return "over " + number(milliseconds(s.longestWalk()))
	case limit > 0:
		return number(value) + " " + against(value, limit)
	}
	return number(value)
}

func (s *speed) bareCell(at series) string {
	ours, measured := s.median(at)
	at.role = bareCodex
	bare, beside := s.median(at)
	if !measured || !beside || math.IsInf(ours+bare, 1) {
		return ""
	}
	cell := fmt.Sprintf("%s / %s = %.2fx", number(ours), number(bare), ours/bare)
	if limit := s.limitBeside(bare, at); limit > 0 {
		cell += " " + against(ours, limit)
	}
	return cell
}

// besideBaseline follows an interface's title in the trial that has the baseline as its other side.
const besideBaseline = " beside the baseline"

func (s *speed) baselineCell(at series) string {
	at.subject += besideBaseline
	ours, measured := s.median(at)
	at.role = baseline
	earlier, compared := s.median(at)
	if !measured || !compared || math.IsInf(ours+earlier, 1) {
		return ""
	}
	return fmt.Sprintf("%s / %s = %.2fx, %s", number(ours), number(earlier), ours/earlier, verdict(at.feature.worse(ours, earlier) <= 1.1))
}

// limitBeside is zero for a feature that has no target beside bare Codex.
func (s *speed) limitBeside(bare float64, at series) float64 {
	commit, _ := s.median(series{feature: committing})
	limit := bare + max(bare/10, 3) + float64(s.costs[at.feature].commits)*commit
	switch oneShot := at.subject == viaOneShot.title; {
	case at.feature == firstPage && oneShot:
		return 1.25 * bare
	case at.feature == laterTurn && !oneShot:
		return min(limit, bare+10)
	case slices.Contains([]feature{transcript, firstTurn, laterTurn, archiving}, at.feature):
		return limit
	}
	return 0
}

// worse says how many times worse a is than b.
func (f feature) worse(a, b float64) float64 {
	if f == listRate {
		return b / a
	}
	return a / b
}

func (s *speed) growthCell(at series, small int) string {
	large, allowed := at.threads, float64(at.threads)/float64(small)
	after, measured := s.median(at)
	at.threads = small
	before, compared := s.median(at)
	if !measured || !compared {
		return ""
	}
	if math.IsInf(before+after, 1) {
		return "not known"
	}
	growth := at.feature.worse(after, before)
	cell := fmt.Sprintf("%.1fx %s", growth, verdict(growth <= allowed))
	if bare := (series{large, at.subject, at.feature, bareCodex}); growth > allowed && at.role == thisCheckout {
		if beside, _, _ := strings.Cut(s.growthCell(bare, small), " "); beside != "" {
			cell += " (bare " + beside + ")"
		}
	}
	return cell
}

// leads are how many times better than OpenClaw a feature is to be.
var leads = map[feature]float64{
	firstPage: 100, wholeCatalog: 40, warmPage: 10, searchHit: 10, searchMiss: 10, listRate: 10,
	fromShell: 500, continuing: 5, idleOwn: 15, searchedOwn: 15, usedOwn: 15,
}

func (s *speed) reportOpenClaw(out io.Writer) {
	var rows [][]string
	for _, f := range features {
		ourSeries := series{threads: s.comparedThreads(), subject: ourGateway, feature: f}
		theirSeries := series{threads: s.comparedThreads(), subject: theirGateway, feature: f}
		if f == searchedOwn {
			theirSeries.feature = idleOwn // it has no such search
		}
		ours, measured := s.median(ourSeries)
		theirs, compared := s.median(theirSeries)
		row := []string{string(f), s.medianCell(ourSeries), "", "", ""}
		if compared {
			row[2] = fmt.Sprintf("%s (n=%d)", number(theirs), len(s.samples[theirSeries]))
		}
		if lead := f.worse(theirs, ours); measured && compared {
			row[3] = number(lead) + "x"
			if target := leads[f]; target > 0 {
				row[4] = fmt.Sprintf("%.0fx, %s", target, verdict(lead >= target))
			}
		}
		if measured || compared {
			rows = append(rows, row)
		}
	}
	heading := fmt.Sprintf("Beside OpenClaw %s, %d threads, turns less its 5 s stalls", s.openClaw, s.comparedThreads())
	printTable(out, heading, []string{"", ourGateway, theirGateway, "Lead", "Target"}, rows)
}

func (s *speed) reportCosts(out io.Writer) {
	const mostReads = 3
	var rows [][]string
	for _, f := range append(slices.Clone(features), continuingLong) {
		if spent, counted := s.costs[f]; counted {
			calls := strings.Join(spent.calls, ", ")
			if f == continuingLong {
				calls += fmt.Sprintf(" (limit %d, %s)", mostReads, verdict(len(spent.calls) <= mostReads))
			}
			rows = append(rows, []string{string(f), strconv.Itoa(spent.commits), calls})
		}
	}
	printTable(out, "What each feature asks for", []string{"", "Synced commits", "Native calls"}, rows)
	printTable(out, "On any home", []string{"", "Go API"}, [][]string{
		{string(committing), s.medianCell(series{feature: committing})},
		{string(continuingLong) + ": ours / bare Codex", s.bareCell(series{feature: continuingLong})},
	})
}
