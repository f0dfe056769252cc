package driver

import (
	"log/slog"
	"testing"
	"testing/synctest"

	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/model"
)

// The bubble fails the test if waking waits for a listener that never began.
func TestAThreadThatRestsAfterCloseCanBeWoken(t *testing.T) {
	synctest.Test(t, func(*testing.T) {
		s := &Driver{Life: life.Begin(slog.New(slog.DiscardHandler))}
		thread := &loadedThread{sender: s}
		s.Loaded = &LoadedThreads{threads: map[model.Place]*loadedThread{thread.place: thread}}
		s.Life.End()
		s.rest(thread, true)
		thread.wake()
		thread.stopIdling()
	})
}

// An operation reads the thread's events as soon as it has woken it.
func TestWakingWaitsUntilTheListenerHasStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const warnings = 200
		s := newScripted(t, map[string]string{})
		for range warnings {
			s.notify("warning", `"message":"mind this"`)
		}
		synctest.Wait()
		s.thread.sender = s.o.s
		s.o.s.rest(s.thread, true)
		s.thread.wake()
		if held := len(s.thread.held); held != warnings {
			t.Errorf("%d of %d warnings are held for the turn", held, warnings)
		}
	})
}
