package sim

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
)

const idleRelease = 3 * time.Minute

// pass takes every step that comes up in that time.
func (w *world) pass(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); rest() {
		if steps := w.progress(false); len(steps) > 0 {
			steps[0]()
		}
	}
}

// withWarmChat gives a Chat whose thread the first host will free in a second or two.
func withWarmChat(t *testing.T, test func(w *world, chat string)) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(dir, func(int) int { return 0 }, t.Fatalf)
		defer w.close()
		var chat codexsup.Chat
		w.start(func() { chat, _ = w.hosts[0].sup.Continue(context.Background(), codexsup.Ref{ThreadID: w.sources[0]}) })
		w.settle()
		first := w.begin(w.hosts[0], chat.Key, "first")
		if w.settle(); !first.completed {
			w.fail("there is no first turn")
		}
		w.wait(idleRelease - time.Second)
		test(w, chat.Key)
	})
}

func TestAWarmThreadIsHandedToAnotherHostThatAsks(t *testing.T) {
	withWarmChat(t, func(w *world, chat string) {
		for i, text := range []string{"just used", "there", "and back"} {
			sent := w.begin(w.hosts[i%2], chat, text)
			if w.pass(10 * time.Second); !sent.completed {
				w.fail("the thread is still held")
			}
		}
	})
}

func TestAStopThatADeadHostLeftDoesNotStopItsMessageSentAgain(t *testing.T) {
	withWarmChat(t, func(w *world, chat string) {
		must(w.store.Update(context.Background(), func(tx store.Tx) error {
			return tx.PutNote(store.Note{Key: chat, Kind: "letter", ID: "left", Value: []byte(`{"Turn":"again!"}`)})
		}))
		again := w.begin(w.hosts[0], chat, "again!")
		if w.settle(); !again.completed {
			w.fail("the turn was stopped")
		}
	})
}

func TestThreadIsNotIdleWhileItsTurnRuns(t *testing.T) {
	withWarmChat(t, func(w *world, chat string) {
		freed := func() bool {
			return slices.ContainsFunc(w.trace, func(step string) bool { return strings.Contains(step, ": free ") })
		}
		long := w.begin(w.hosts[0], chat, "long")
		for rest(); !strings.Contains(w.trace[len(w.trace)-1], "turn/start"); rest() {
			w.progress(false)[0]()
		}
		w.wait(20 * time.Second)
		if w.settle(); !long.completed || freed() {
			w.fail("the turn failed, or a release was tried during it")
		}
		w.wait(idleRelease)
		if w.settle(); !freed() {
			w.fail("the thread is never freed")
		}
	})
}
