package codexsup_test

import (
	"errors"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestTwoProcessesTakeTurnsOnAWarmThread(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.IdleRelease = time.Hour
	key, one, other := f.chat(), f.first, f.open()
	// A loaded machine can need longer to let go than one call waits.
	onceFree := func(call func() error) {
		t.Helper()
		var err error
		expect.Eventually(t, "the thread is handed over", func() bool {
			err = call()
			return !errors.Is(err, codexsup.ErrHeldElsewhere)
		})
		f.ok(err)
	}
	for _, sup := range []*codexsup.Supervisor{one, other, one} {
		onceFree(func() error {
			turn, err := sup.Send(f.ctx, key, codexsup.Input{Text: "take a turn"})
			if err == nil {
				_, err = turn.Wait(f.ctx)
			}
			return err
		})
	}
	same(t, "the turns that the model sees", f.home.Model.Last().Count("You said: take a turn"), 2)
	onceFree(func() error { return expect.ErrOf(other.Release(f.ctx, key)) })
}
