package check

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/model"
)

// importWorld is the imports of one file into one home. They touch no Chat and
// no other thread, so they have a small world to themselves.
type importWorld struct {
	importState
	ops     [slots + 1]model.Op // the last is the trial that shows that nothing is stuck
	effects [slots + 1]model.Effect
	broken  *Violation
}

// importState, with the identity of each operation, tells worlds apart.
type importState struct {
	running       [slots + 1]bool
	begun, faults int
	hold          model.Claim
	record        model.Imported
	// forks has the one fork that each operation may send.
	forks [slots + 1]fileFork
}

type fileFork struct {
	stage forkStage
	// lingering means that its App Server has lost its host, and may yet go on.
	lingering, named bool
}

type forkStage uint8

const (
	unsent forkStage = iota
	unwritten
	halfWritten
	wholeCopy
	// removed was deleted or archived.
	removed
)

const originID = "origin"

func (w *importWorld) require(holds bool, invariant Invariant, otherwise string) {
	if !holds && w.broken == nil {
		w.broken = &Violation{Invariant: invariant, What: otherwise}
	}
}

// importMove is one line of a transcript.
type importMove struct {
	name  string
	fault bool
	apply func(*importWorld)
}

func (w *importWorld) moves(operations int) (moves []importMove) {
	add := func(fault bool, apply func(*importWorld), format string, args ...any) {
		if !fault || w.faults > 0 {
			moves = append(moves, importMove{fmt.Sprintf(format, args...), fault, apply})
		}
	}
	if slot := w.begun; slot < operations {
		add(false, func(w *importWorld) { w.begun++; w.begin(slot) }, "begin %d", slot)
	}
	for slot, e := range w.effects[:slots] {
		if w.running[slot] && !w.waits(e) {
			for _, how := range endingsOf(e) {
				add(how != "", func(w *importWorld) { w.step(slot, how) }, "step %d %s%s", slot, e.Kind, how)
			}
		}
		if w.running[slot] {
			add(true, func(w *importWorld) { w.crash(slot) }, "crash %d", slot)
		}
		if fork := w.forks[slot]; fork.lingering {
			add(false, func(w *importWorld) { w.advance(slot) }, "land %d", slot)
			add(false, func(w *importWorld) { w.forks[slot].lingering = false }, "exit %d", slot)
		} else if fork.stage == wholeCopy && !slices.Contains(w.running[:], true) {
			add(true, func(w *importWorld) { w.forks[slot].stage = removed }, "archive %d", slot)
		}
	}
	return moves
}

func (w *importWorld) play(move importMove) {
	if move.apply(w); move.fault {
		w.faults--
	}
	w.require(w.count(halfWritten)+w.count(wholeCopy) <= 1, OneCopy, "the home has two copies")
}

// endingsOf lists the ways in which an effect can end. The first is no fault.
func endingsOf(e model.Effect) []string {
	switch e.Kind {
	case model.Pause, model.Retire:
		return []string{""}
	case model.ForkFile, model.NameCopy, model.DeleteThread:
		return []string{"", " refused", " uncertain", " uncertain-done"}
	}
	return []string{"", " failed"}
}

// waits is the driver's promise that a search outlasts each earlier App Server, unless it finds a whole copy.
func (w *importWorld) waits(e model.Effect) bool {
	return e.Kind == model.FindCopy && w.count(wholeCopy) == 0 && slices.ContainsFunc(w.forks[:], func(f fileFork) bool { return f.lingering })
}

func (w *importWorld) count(stage forkStage) (n int) {
	for _, fork := range w.forks {
		if fork.stage == stage {
			n++
		}
	}
	return n
}

func (w *importWorld) begin(slot int) {
	w.running[slot] = true
	w.ops[slot], w.effects[slot] = model.Begin(model.Request{
		Verb: model.Import, Owner: strconv.Itoa(slot), Thread: originID, Route: model.Route{Host: "home", Connection: "stdio"},
	})
}

func (w *importWorld) advance(slot int) {
	fork := &w.forks[slot]
	fork.stage++
	fork.lingering = fork.stage < wholeCopy
}

func (w *importWorld) crash(slot int) {
	if w.effects[slot].Kind == model.ForkFile {
		w.forks[slot] = fileFork{stage: unwritten, lingering: true}
	}
	w.running[slot], w.ops[slot], w.effects[slot] = false, model.Op{}, model.Effect{}
}

func (w *importWorld) step(slot int, how string) {
	var r model.Result
	switch e := w.effects[slot]; how {
	case "":
		r = w.perform(slot, e)
	case " uncertain-done":
		w.perform(slot, e)
		r.Outcome = model.Uncertain
	case " uncertain":
		if r.Outcome = model.Uncertain; e.Kind == model.ForkFile {
			w.send(slot, fileFork{stage: unwritten, lingering: true})
		}
	default:
		r.Outcome = model.Refused
	}
	if w.ops[slot], w.effects[slot] = w.ops[slot].Step(r); w.effects[slot].Kind != model.Done {
		return
	}
	if v := w.ops[slot].Verdict(); v.Reason == "" {
		told := w.fork(v.Subject)
		w.require(told != nil && told.stage == wholeCopy && told.named, OneCopy, "the caller is told of a copy that is not whole and named")
	} else {
		w.require(slot < slots, OneCopy, "with no fault, a repeat ends as "+string(v.Reason))
	}
	w.crash(slot)
}

func (w *importWorld) send(slot int, fork fileFork) {
	w.require(w.forks[slot].stage == unsent, NoReplay, "one import sends two forks")
	w.forks[slot] = fork
}

func (w *importWorld) fork(thread string) *fileFork {
	if slot, err := strconv.Atoi(thread); err == nil {
		return &w.forks[slot]
	}
	return nil
}

func (w *importWorld) perform(slot int, e model.Effect) (r model.Result) {
	switch e.Kind {
	case model.Transact:
		r.Ledger = importLedger{w: w}
	case model.Inspect:
		r.Seen.Archived = w.fork(e.Thread).stage == removed
	case model.FindCopy:
		for i, fork := range w.forks {
			if fork.stage == wholeCopy || fork.stage == halfWritten && !r.Found {
				r.Thread, r.Found = strconv.Itoa(i), fork.stage == wholeCopy
			}
		}
	case model.ForkFile:
		w.send(slot, fileFork{stage: wholeCopy})
		r.Thread = strconv.Itoa(slot)
	case model.NameCopy:
		w.fork(e.Thread).named = true
	case model.DeleteThread:
		w.require(w.fork(e.Thread).stage == halfWritten, ExactCompensation, "a thread that is no half copy is deleted")
		w.fork(e.Thread).stage = removed
	}
	if len(endingsOf(e)) > 2 {
		w.require(e.Fenced, FencedWrites, "an import writes with no fence")
	}
	return r
}

// try runs one more import with no fault, once every other has ended.
func (w importWorld) try() *Violation {
	if slices.Contains(w.running[:], true) || w.waits(model.Effect{Kind: model.FindCopy}) {
		return nil
	}
	const patience = 50
	w.begin(slots)
	for i := 0; w.running[slots] && i < patience; i++ {
		w.play(importMove{apply: func(w *importWorld) { w.step(slots, "") }})
	}
	w.require(!w.running[slots], OneCopy, "with no fault, a repeat does not end")
	return w.broken
}

// importLedger has only what an import may use.
type importLedger struct {
	model.Ledger
	w *importWorld
}

func (l importLedger) Hold(model.Place) model.Claim                   { return l.w.hold }
func (l importLedger) PutHold(_ model.Place, c model.Claim)           { l.w.hold = c }
func (l importLedger) Import(model.Place) model.Imported              { return l.w.record }
func (l importLedger) PutImport(_ model.Place, record model.Imported) { l.w.record = record }

func (l importLedger) Alive(owner string) bool {
	slot, _ := strconv.Atoi(owner)
	return l.w.running[slot]
}
