package codexsup_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

// watch starts a watcher. heard gives what it has had since the last call, once
// nothing more can happen without time passing.
func (f *simFleet) watch(ctx context.Context) (heard func() []string) {
	var changes []string
	go func() {
		for change, err := range f.sup.Watch(ctx, f.onNodes(codexsup.Query{})) {
			if err == nil && change.Type != codexsup.ChangeReady {
				f.mu.Lock()
				changes = append(changes, fmt.Sprint(change.Type, " ", change.HostID))
				f.mu.Unlock()
			}
		}
	}()
	synctest.Wait()
	return func() (fresh []string) {
		synctest.Wait()
		f.mu.Lock()
		defer f.mu.Unlock()
		fresh, changes = changes, nil
		return fresh
	}
}

func TestANodeThatPushesNothingIsPolledEvery30SecondsAndOnlyWhileWatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newSimFleet(t)
		f.add("n", simCatalog(simRows(3), nil))
		polls := func() int { return f.count("n", nodecmd.ThreadsList) }
		time.Sleep(time.Hour)
		same(t, "the number of polls with no watcher", polls(), 0)

		ctx, leave := context.WithCancel(t.Context())
		first := f.watch(ctx)
		time.Sleep(10 * time.Second)
		second := f.watch(ctx)
		time.Sleep(290 * time.Second)
		sameList(t, "the changes of a node at rest", first(), "resync node:n")
		same(t, "the number of polls for two watchers in five minutes", polls(), 10)
		second()

		f.mu.Lock()
		f.answers["n"] = simCatalog(simRows(4), nil)
		f.mu.Unlock()
		time.Sleep(30 * time.Second)
		sameList(t, "the changes after a new thread", second(), "resync node:n")

		f.change(func(n *codexsup.Node) { n.Connected = false })
		f.notices <- "n"
		sameList(t, "the changes when the node leaves", second(), "resync node:n")
		f.change(func(n *codexsup.Node) { n.Connected = true })
		f.notices <- "n"

		leave()
		time.Sleep(time.Hour)
		same(t, "the number of polls an hour after the watchers left", polls(), 11)
	})
}

func TestANodeThatFloodsItsWatchersIsCutOffAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const removed = `{"type":"removed","threadId":"t"}`
		f := newSimFleet(t)
		f.add("floods", simPushes(func(int) string { return removed + "\n" }), nodecmd.Watch)
		f.add("lies", simLines(`{"type":"added","row":{"threadId":"t","status":"idle","archived":true}}`), nodecmd.Watch)
		f.add("good", simLines(removed), nodecmd.Watch)
		heard := map[string]int{}
		for _, change := range f.watch(t.Context())() {
			heard[change]++
		}
		if heard["removed node:good"] != 1 || heard["added node:lies"] != 0 || heard["resync node:floods"] == 0 || heard["removed node:floods"] > 1000 {
			t.Fatalf("the watcher heard %v", heard)
		}
		time.Sleep(61 * time.Second)
		same(t, "the number of attempts on the flooding node", f.count("floods", nodecmd.Watch), 3)
		same(t, "the number of attempts on the good node", f.count("good", nodecmd.Watch), 1)
		same(t, "the number of its polls", f.count("good", nodecmd.ThreadsList), 0)
	})
}
