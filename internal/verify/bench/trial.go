package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

// rest lets the background work of one call end before the next is timed.
const rest = 50 * time.Millisecond

// trial measures one interface on one home.
type trial struct {
	*speed
	subject subject
	home    *codextest.Home
	threads []codextest.Thread
	// budget stops a slow step's repetitions early.
	budget time.Duration
	// sides are this checkout, and then what runs beside it on the same home.
	sides []*side
}

type side struct {
	way
	role  role
	chats []string
}

func (s *speed) runTrial(ctx context.Context, recipe codextest.Recipe, t trial) {
	t.speed = s
	name := fmt.Sprintf("%s, %d threads", t.subject.title, len(t.threads))
	s.step(ctx, name, func(ctx context.Context) (err error) {
		recipe.Root = s.cache
		if t.home, err = codextest.CachedHome(ctx, recipe, notice); err != nil {
			return err
		}
		defer t.home.Close()
		t.home.Model.Keep(0)
		// The copied files would slow the first synced writes.
		if err := exec.CommandContext(ctx, "sync", "-f", t.home.Dir).Run(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, t.closeSides()) }()
		if err := t.timeStarts(ctx); err != nil {
			return err
		}
		for _, step := range t.steps() {
			s.step(ctx, name+", "+step.name, step.do)
		}
		return nil
	})
}

type trialStep struct {
	name string
	do   func(context.Context) error
}

// steps has those that look at the first page before those that add threads.
// The list rate also warms each server up after its rest.
func (t *trial) steps() []trialStep {
	reads := []trialStep{
		{"index", t.awaitIndex}, {"memory", t.measureIdle}, {"list rate", t.measureListRate}, {"page", t.timePage}, {"title search", t.timeTitleSearch},
		{"shell", t.timeShell}, {"start of the command", t.timeCommandStart}, {"transcript", t.timeTranscript},
	}
	writes := []trialStep{
		{"continue", t.timeContinue}, {"archive", t.timeArchive}, {"turns", t.timeTurns}, {"showing", t.timeShowing}, {"fork of a thread", t.timeThreadFork},
	}
	if len(t.programs()) > 1 {
		return slices.Concat(reads, writes) // the baseline has none of the rest
	}
	return slices.Concat(reads, []trialStep{{"search", t.timeSearch}}, writes, []trialStep{
		{"status and usage", t.timeOverviews}, {"continue in full", t.timeFullChats}, {"transfers", t.timeTransfers}, {"rename", t.timeRename},
	})
}

func (t *trial) ours() *side { return t.sides[0] }

// programs are the sides but bare Codex, which has no index and is no server.
func (t *trial) programs() []*side {
	return slices.DeleteFunc(slices.Clone(t.sides), func(s *side) bool { return s.role == bareCodex })
}

// site gives a side an empty state folder.
func (t *trial) site(s *side) (site, error) {
	stateDir, err := os.MkdirTemp(t.scratch, "state")
	if s.role == baseline {
		return site{t.home, stateDir, t.baseline}, err
	}
	return site{t.home, stateDir, t.program}, err
}

func (t *trial) closeSides() (err error) {
	for _, s := range t.sides {
		err = errors.Join(err, s.close())
	}
	return err
}

func (t *trial) record(s *side, f feature, value float64) {
	t.add(series{len(t.threads), t.subject.title, f, s.role}, value)
}

// upTo repeats do n times or until the budget is spent, and at least once.
func (t *trial) upTo(n int, do func(i int) error) error {
	for i, began := 0, time.Now(); i < n && (i == 0 || time.Since(began) < t.budget); i++ {
		if err := do(i); err != nil {
			return err
		}
	}
	return nil
}

// alternate lets the sides take turns at going first, so that drift cancels.
func alternate(sides []*side, round int, do func(*side) error) error {
	for i := range sides {
		s := sides[(round+i)%len(sides)]
		if err := do(s); err != nil && s.role != thisCheckout {
			return fmt.Errorf("%s: %w", s.role, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// inTurn alternates all sides, for a call that leaves work behind.
func (t *trial) inTurn(ctx context.Context, round int, do func(*side) error) error {
	return alternate(t.sides, round, func(s *side) error {
		sleep(ctx, rest)
		return do(s)
	})
}

// eachProgram alternates the programs up to n times, for a call that leaves no trace.
func (t *trial) eachProgram(n int, do func(*side) error) error {
	return t.upTo(n, func(round int) error { return alternate(t.programs(), round, do) })
}

// time records a call that succeeds. The call checks its own result.
func (t *trial) time(ctx context.Context, s *side, f feature, call func(context.Context) error) error {
	took, err := timed(ctx, call)
	if errors.Is(err, errLongWalk) {
		t.record(s, f, math.Inf(1))
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f, err)
	}
	t.record(s, f, milliseconds(took))
	return nil
}

// timeRested is time for our side, once the work of the call before has ended.
func (t *trial) timeRested(ctx context.Context, f feature, call func(context.Context) error) error {
	sleep(ctx, rest)
	return t.time(ctx, t.ours(), f, call)
}

func timed(ctx context.Context, call func(context.Context) error) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	began := time.Now()
	err := call(ctx)
	return time.Since(began), err
}
