package main

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyTheDefaultTimeoutWaitsForAFirstIndex(t *testing.T) {
	for _, firm := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			d := newDeadline(cancel)
			d.firm = firm
			d.start()
			for range 600 {
				time.Sleep(time.Second)
				d.progress()
			}
			if expired := ctx.Err() != nil; expired != firm {
				t.Errorf("firm is %t, and after ten minutes of progress expired is %t", firm, expired)
			}
			time.Sleep(callTimeout + time.Second)
			if ctx.Err() == nil {
				t.Error("the time did not run out once progress had stopped")
			}
		})
	}
}
