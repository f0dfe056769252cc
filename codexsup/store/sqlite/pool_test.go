package sqlite

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
)

func TestSpareConnectionsCloseAfterABusyMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := Open(t.Context(), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		var nest func(depth int) error
		nest = func(depth int) error {
			if depth == 0 {
				return nil
			}
			return s.View(t.Context(), func(store.Reader) error { return nest(depth - 1) })
		}
		idle := func() int {
			s.mu.Lock()
			defer s.mu.Unlock()
			return len(s.idle)
		}
		for range 2 {
			if err := nest(maxViews); err != nil || idle() != maxViews {
				t.Fatalf("%d views at once left %d connections: %v", maxViews, idle(), err)
			}
			time.Sleep(2 * spareLife)
			if idle() != 1 {
				t.Fatalf("%d connections stay at rest", idle())
			}
		}
	})
}
