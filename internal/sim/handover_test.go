package sim

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// The Send that waits for the thread has the claim that its holder needs to let go.
func TestIdleThreadIsFreedSoonAfterAnotherHostHasWaitedForIt(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(dir, func(int) int { return 0 }, t.Fatalf)
		defer w.close()
		holder, other := w.hosts[0], w.hosts[1]
		var chat codexsup.Chat
		var err error
		begin := func(h *host, text string) *send {
			s := &send{chat: chat.Key, key: text}
			w.start(func() { err = w.send(h, h.sup, s) })
			return s
		}
		pass := func(d time.Duration) {
			for end := time.Now().Add(d); time.Now().Before(end); rest() {
				if steps := w.progress(false); len(steps) > 0 {
					steps[0]()
				}
			}
		}

		w.start(func() { chat, err = holder.sup.Continue(context.Background(), codexsup.Ref{ThreadID: w.sources[0]}) })
		pass(time.Second)
		first := begin(holder, "first")
		if pass(time.Second); !first.completed {
			t.Fatal(err)
		}

		w.wait(3*time.Minute - 2*time.Second)
		early := begin(other, "early")
		if pass(10 * time.Second); early.completed {
			t.Fatal("the thread was free before its time")
		}
		late := begin(other, "late")
		if pass(10 * time.Second); !late.completed {
			t.Fatal(err)
		}
	})
}
