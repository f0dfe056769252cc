package main

import (
	"context"
	"os/exec"
	"time"
)

// goIdle leaves the servers alone for some seconds, in a run of full length.
func (t *trial) goIdle(ctx context.Context) { sleep(ctx, t.window()*3/2) }

// eachServer calls do for each program that is a lasting process.
func (t *trial) eachServer(do func(*side)) error {
	return t.eachProgram(1, func(s *side) error {
		if s.server == 0 {
			return nil
		}
		do(s)
		return expect(nil, s.server.resident() > 0, "the server has ended")
	})
}

// recordMemory first lets the servers go idle.
func (t *trial) recordMemory(ctx context.Context, own, all feature) error {
	if t.ours().server != 0 {
		t.goIdle(ctx)
	}
	return t.eachServer(func(s *side) {
		t.record(s, own, s.server.itself().resident())
		t.record(s, all, s.server.residentWithChildren())
	})
}

func (t *trial) measureIdle(ctx context.Context) error {
	if t.subject.oneShot {
		return t.eachProgram((t.repeat+1)/2, func(s *side) error { return t.measurePeak(ctx, s) })
	}
	if err := t.recordMemory(ctx, idleOwn, idleAll); err != nil {
		return err
	}
	return t.eachServer(func(s *side) { t.record(s, idlePrivate, s.server.itself().private()) })
}

func (t *trial) measurePeak(ctx context.Context, s *side) error {
	at, err := t.site(s)
	if err != nil {
		return err
	}
	peak, err := runForPeak(at.command(ctx, "sessions", "--json"), time.Millisecond)
	t.record(s, peakOwn, peak)
	return err
}

// runForPeak looks while the command runs, since the peak that the kernel
// reports at its end may be that of its Codex, or of this process before the exec.
func runForPeak(cmd *exec.Cmd, every time.Duration) (mebibytes float64, err error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for ticks := time.Tick(every); ; {
		select {
		case err := <-ended:
			return mebibytes, err
		case <-ticks:
			mebibytes = max(mebibytes, process(cmd.Process.Pid).mebibytes("VmHWM"))
		}
	}
}
