package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// patience bounds one call or wait. It is generous, for a loaded machine.
const patience = 2 * time.Minute

// sleep reports whether ctx outlasted d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// until repeats try, with a pause between, until it succeeds or patience ends.
func until(ctx context.Context, pause time.Duration, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if err := try(ctx); err == nil || !sleep(ctx, pause) {
			return err
		}
	}
}

// expect returns err, or else the complaint unless ok.
func expect(err error, ok bool, complaint string, args ...any) error {
	if err == nil && !ok {
		return fmt.Errorf(complaint, args...)
	}
	return err
}

// together runs all the work at once, and to its end.
func together(work []func() error) error {
	errs := make([]error, len(work))
	var running sync.WaitGroup
	for i, do := range work {
		running.Go(func() { errs[i] = do() })
	}
	running.Wait()
	return errors.Join(errs...)
}
