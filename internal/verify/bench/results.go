package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"
)

// feature is a row of the tables. It is in milliseconds unless it names a unit.
type feature string

const (
	firstPage    feature = "Start to first page"
	wholeCatalog feature = "Start to whole catalog"
	warmPage     feature = "Warm page of 50"
	searchHit    feature = "Title search, one hit"
	searchMiss   feature = "Title search, no hit"
	listRate     feature = "Lists a second, 16 clients"
	showing      feature = "Another process's thread shows"
	fromShell    feature = "`sessions` from the shell"
	commandStart feature = "The command's start"
	transcript   feature = "Transcript page"
	continuing   feature = "Continue"
	firstTurn    feature = "First turn"
	laterTurn    feature = "Later turn"
	forking      feature = "Fork"
	threadFork   feature = "Fork of a thread"
	sideQuestion feature = "Side question"
	archiving    feature = "Archive"

	firstSearch   feature = "First search, which makes the index"
	searching     feature = "Search"
	counting      feature = "Usage"
	overview      feature = "Status"
	fullContinue  feature = "Continue in full"
	fullFirstTurn feature = "First turn in full"
	closing       feature = "Close"
	exporting     feature = "Export"
	importing     feature = "Import"
	rescuing      feature = "Rescue"
	renaming      feature = "Rename"

	idleOwn     feature = "Idle, MiB"
	idlePrivate feature = "Idle, without the program's own pages, MiB"
	searchedOwn feature = "Idle with search on, MiB"
	idleAll     feature = "Idle with children, MiB"
	usedOwn     feature = "After turns, MiB"
	usedAll     feature = "After turns with children, MiB"
	peakOwn     feature = "Peak of `sessions`, MiB"

	continuingLong feature = "Continue on a thread of 5,000 turns"
	committing     feature = "One synced commit of the store"
)

var features = []feature{
	firstPage, wholeCatalog, warmPage, searchHit, searchMiss, listRate, showing, fromShell, commandStart, transcript, continuing,
	firstTurn, laterTurn, forking, threadFork, sideQuestion, archiving,
	firstSearch, searching, counting, overview, fullContinue, fullFirstTurn, closing, exporting, importing, rescuing, renaming,
	idleOwn, idlePrivate, idleAll, searchedOwn, usedOwn, usedAll, peakOwn,
}

// role says which program a side of a trial runs.
type role string

const (
	thisCheckout role = ""
	bareCodex    role = "bare Codex"
	baseline     role = "the baseline"
)

// series names one program's samples of one feature, through one interface on one home.
type series struct {
	threads int
	subject string
	feature feature
	role    role
}

type results struct {
	samples  map[series][]float64
	costs    map[feature]cost
	failures []string
	// codex and openClaw are versions.
	codex, openClaw string
}

func (r *results) add(s series, value float64) { r.samples[s] = append(r.samples[s], value) }

func (r *results) median(s series) (value float64, measured bool) {
	if len(r.samples[s]) == 0 {
		return 0, false
	}
	return median(r.samples[s]), true
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// step notes a failure, so that the other steps still run.
func (r *results) step(ctx context.Context, name string, do func(context.Context) error) (ok bool) {
	if ctx.Err() != nil {
		return false
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	began := time.Now()
	if err := do(ctx); err != nil {
		r.failures = append(r.failures, fmt.Sprintf("%s: %v", name, err))
		log.Printf("%s FAILED: %v", name, err)
		return false
	}
	log.Printf("%s took %.1f s", name, time.Since(began).Seconds())
	return true
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
