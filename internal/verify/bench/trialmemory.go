package main

import (
	"context"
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

func (t *trial) recordMemory(own, all feature) error {
	return t.eachServer(func(s *side) {
		t.record(s, own, s.server.itself().resident())
		t.record(s, all, s.server.residentWithChildren())
	})
}

func (t *trial) measureIdle(ctx context.Context) error {
	if t.subject.oneShot {
		return t.eachProgram((t.repeat+1)/2, func(s *side) error { return t.measurePeak(ctx, s) })
	}
	if t.ours().server != 0 {
		t.goIdle(ctx)
	}
	if err := t.recordMemory(idleOwn, idleAll); err != nil {
		return err
	}
	return t.eachServer(func(s *side) { t.record(s, idlePrivate, s.server.itself().private()) })
}

// measurePeak looks while the command runs, since the peak that the kernel
// reports at its end is that of its Codex.
func (t *trial) measurePeak(ctx context.Context, s *side) error {
	at, err := t.site(s)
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
	t.record(s, peakOwn, peak)
	return cmd.Wait()
}
