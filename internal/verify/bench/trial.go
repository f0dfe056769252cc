package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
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
	// sides are the interface, and then bare Codex if it runs beside it.
	sides []*side
	// earlier means that the baseline program runs in place of this checkout's.
	earlier bool
}

type side struct {
	way
	bare  bool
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
		for _, step := range []struct {
			name string
			do   func(context.Context) error
		}{
			{"index", t.awaitIndex}, {"memory", t.measureIdle}, {"page", t.timePage}, {"search", t.timeSearch}, {"list rate", t.measureListRate},
			{"shell", t.timeShell}, {"transcript", t.timeTranscript}, {"continue", t.timeContinue}, {"archive", t.timeArchive},
			{"turns", t.timeTurns}, {"showing", t.timeShowing}, {"fork of a thread", t.timeThreadFork},
		} {
			s.step(ctx, name+", "+step.name, step.do)
		}
		return nil
	})
}

func (t *trial) ours() *side { return t.sides[0] }

func (t *trial) site() (site, error) {
	stateDir, err := os.MkdirTemp(t.scratch, "state")
	if t.earlier {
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
	t.add(series{len(t.threads), t.subject.title, f, s.bare}, value)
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

// inTurn lets the sides take turns at going first, so that drift cancels.
func (t *trial) inTurn(ctx context.Context, round int, do func(*side) error) error {
	for i := range t.sides {
		s := t.sides[(round+i)%len(t.sides)]
		sleep(ctx, rest)
		if err := do(s); err != nil && s.bare {
			return fmt.Errorf("bare Codex: %w", err)
		} else if err != nil {
			return err
		}
	}
	return nil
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

func timed(ctx context.Context, call func(context.Context) error) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	began := time.Now()
	err := call(ctx)
	return time.Since(began), err
}

func (t *trial) recordMemory(own, all feature) error {
	server := t.ours().server
	if server == 0 {
		return nil
	}
	t.record(t.ours(), own, server.ownResident())
	t.record(t.ours(), all, server.residentWithChildren())
	return expect(nil, server.resident() > 0, "the server has ended")
}

func (t *trial) measureIdle(ctx context.Context) error {
	if t.subject.oneShot {
		return t.measurePeak(ctx)
	}
	sleep(ctx, t.window())
	return t.recordMemory(idleOwn, idleAll)
}

// measurePeak looks while the command runs, since the peak that the kernel
// reports at its end is that of its Codex.
func (t *trial) measurePeak(ctx context.Context) error {
	at, err := t.site()
	if err != nil {
		return err
	}
	cmd := at.command(ctx, "sessions", "--json")
	if err := cmd.Start(); err != nil {
		return err
	}
	peak := 0.0
	for now := 1.0; now > 0; sleep(ctx, time.Millisecond) {
		now = process(cmd.Process.Pid).mebibytes("VmHWM")
		peak = max(peak, now)
	}
	t.record(t.ours(), peakOwn, peak)
	return cmd.Wait()
}
