package check

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

// Bounds is the size of a search.
type Bounds struct {
	// Operations is the most that race in one case, from 1 to 3.
	Operations int
	// Faults is the most in one run. Each failed or uncertain effect, crash,
	// revocation, configuration change and foreign turn is one.
	Faults int
	// Scenes limits the search to some of [Scenes].
	Scenes []string
	// Workers is how many cases are searched at once. The default is one.
	Workers int
}

// maxFaults keeps the foreign turns of a run within a thread's room.
const maxFaults = 5

// Report is what a search covered and found.
type Report struct {
	// Cases counts those that were searched to their end, out of Planned.
	Cases, Planned int
	States, Moves  int
	// Recoveries counts the states from which fault-free Sends were run.
	Recoveries int
	// Depth is the most moves that any state needs to be reached.
	Depth   int
	Diagram Diagram
	// Violation is nil if every invariant held. Otherwise it has the fewest
	// operations, and among those the fewest moves.
	Violation *Violation
}

// Search visits every state within the bounds. If ctx ends first, it returns
// the report so far with the context's error.
func Search(ctx context.Context, b Bounds) (Report, error) {
	if b.Operations < 1 || b.Operations > slots || b.Faults < 0 || b.Faults > maxFaults {
		return Report{}, fmt.Errorf("cannot search %d operations with %d faults; use 1 to %d operations and 0 to %d faults", b.Operations, b.Faults, slots, maxFaults)
	}
	for _, name := range b.Scenes {
		if !slices.Contains(Scenes(), name) {
			return Report{}, fmt.Errorf("there is no scene %q; use one of %s", name, strings.Join(Scenes(), ", "))
		}
	}
	s := search{Report: Report{Diagram: Diagram{}}, faults: uint8(b.Faults), shortest: math.MaxInt}
	rounds := make([][]searchCase, b.Operations)
	for i := range rounds {
		for _, scene := range scenes {
			if len(b.Scenes) == 0 || slices.Contains(b.Scenes, scene.name) {
				rounds[i] = append(rounds[i], scene.cases(i+1)...)
			}
		}
		s.Planned += len(rounds[i])
	}
	for _, s.cases = range rounds {
		s.next = 0
		var workers sync.WaitGroup
		for range max(b.Workers, 1) {
			workers.Go(func() { s.work(ctx) })
		}
		workers.Wait()
		if s.Violation != nil {
			return s.Report, nil
		}
	}
	if ctx.Err() == nil && (len(b.Scenes) == 0 || slices.Contains(b.Scenes, importScene)) {
		s.Planned++
		if searchImports(b, &s.Report); s.Violation != nil {
			return s.Report, nil
		}
	}
	if s.Cases < s.Planned {
		return s.Report, ctx.Err()
	}
	if b.Operations > 1 && (len(b.Scenes) == 0 || slices.Contains(b.Scenes, daemonScene)) {
		joined := searchDaemon(b.Faults)
		s.Cases, s.Planned, s.States, s.Moves = s.Cases+joined.Cases, s.Planned+joined.Planned, s.States+joined.States, s.Moves+joined.Moves
		s.Violation = joined.Violation
	}
	return s.Report, nil
}

// search hands out cases. Each has a set of visited states of its own, so
// memory is that of the largest case.
type search struct {
	sync.Mutex
	Report
	faults uint8
	cases  []searchCase
	next   int
	// shortest and culprit are the length and the case of Violation.
	shortest, culprit int
}

func (s *search) work(ctx context.Context) {
	x := explorer{}
	for ctx.Err() == nil {
		s.Lock()
		index, limit := s.next, s.shortest
		s.next++
		s.Unlock()
		if index >= len(s.cases) {
			return
		}
		found, length := x.explore(ctx, s.cases[index], s.faults, limit)

		s.Lock()
		s.Cases += found.Cases
		s.States += found.States
		s.Moves += found.Moves
		s.Recoveries += found.Recoveries
		s.Depth = max(s.Depth, found.Depth)
		maps.Copy(s.Diagram, found.Diagram)
		if found.Violation != nil && (length < s.shortest || length == s.shortest && index < s.culprit) {
			s.Violation, s.shortest, s.culprit = found.Violation, length, index
		}
		s.Unlock()
	}
}

type stateSet map[xxh3.Uint128]struct{}

// add reports whether the state is new.
func (set stateSet) add(s *state) bool {
	size := len(set)
	set[s.fingerprint()] = struct{}{}
	return len(set) > size
}

// explorer searches one case after another, breadth first.
type explorer struct {
	*world
	// trail tells how each state was first reached.
	trail []link
	// level and below hold the states at two depths, in the order of trail.
	level, below level
	// recovered is the calm states from which every trial Send has passed.
	recovered stateSet
}

type link struct {
	parent uint32
	move   move
}

// remembered bounds the caches that outlive a case.
const remembered = 1 << 16

// explore searches a case down to limit moves. With a violation it also
// returns the number of moves that lead to it.
func (x *explorer) explore(ctx context.Context, c searchCase, faults uint8, limit int) (Report, int) {
	if x.world == nil || len(x.stops) > remembered {
		x.world = newWorld()
	}
	if x.recovered == nil || x.violation != nil || len(x.recovered) > remembered {
		x.recovered = stateSet{}
	}
	x.state, x.violation = initialState(), nil
	report := Report{Diagram: x.diagram, States: 1}
	if err := x.play(c.setup); err != nil {
		x.require(false, NoStuckChat, "a scene cannot be set up: "+err.Error())
		report.Violation = x.counterexample(c.setup, 0, "")
		return report, 0
	}
	x.faults, x.waiting = faults, 1<<len(c.requests)-1

	root, visited, read := x.state, stateSet{}, c.threadsRead()
	visited.add(&root)
	x.trail = append(x.trail[:0], link{})
	x.level.reset(&root)
	x.level.add(&root)
	var moves []move
	for ; report.Depth < limit; report.Depth++ {
		first := len(x.trail) - len(x.level.ends)
		x.below.reset(&root)
		for i, from := range x.level.all() {
			if i%1024 == 0 && ctx.Err() != nil {
				return report, 0
			}
			x.state = *from
			moves = x.progress(x.beginnings(moves[:0], c.requests))
			if x.faults > 0 {
				moves = x.mishaps(moves, read)
			}
			for _, m := range moves {
				x.state = *from
				x.spend(m)
				x.apply(m)
				report.Moves++
				if x.violation == nil && !visited.add(&x.state) {
					continue
				}
				report.States++
				x.trail = append(x.trail, link{uint32(first + i), m})
				x.below.add(&x.state)
				if last, ok := x.judge(&report); !ok {
					report.Violation = x.counterexample(c.setup, len(x.trail)-1, last)
					return report, report.Depth + 1
				}
			}
		}
		if x.level, x.below = x.below, x.level; len(x.level.ends) == 0 {
			report.Cases = 1
			break
		}
	}
	return report, 0
}

// beginnings appends the operations that may begin. Of two that are the same,
// the first goes first, and one whose slot the scene still uses waits for it.
func (x *explorer) beginnings(moves []move, requests []request) []move {
	for i, r := range requests {
		twinWaits := i > 0 && requests[i-1] == r && x.waiting&(1<<(i-1)) != 0
		if x.waiting&(1<<i) != 0 && !twinWaits && x.at[i] == 0 {
			moves = append(moves, move{action: begin, object: uint8(i), request: r})
		}
	}
	return moves
}

func (x *explorer) spend(m move) {
	if m.isFault() {
		x.faults--
	} else if m.action == begin {
		x.waiting &^= 1 << m.object
	}
}

// judge checks a new state. If it takes one more command to show a violation,
// that is last.
func (x *explorer) judge(report *Report) (last string, ok bool) {
	x.auditState()
	if x.violation != nil || !x.waitingOnly() {
		return "", x.violation == nil
	}
	if x.calm(); x.recovered.add(&x.state) {
		report.Recoveries++
		x.trySends()
	}
	return "recover\n", x.violation == nil
}

// counterexample replays the way to a state, this time writing it down.
func (x *explorer) counterexample(setup string, index int, last string) *Violation {
	script := last
	for ; index != 0; index = int(x.trail[index].parent) {
		script = x.trail[index].move.String() + "\n" + script
	}
	x.violation.Transcript, _ = Replay(setup + script)
	return x.violation
}
