package catalog

import (
	"fmt"
	"testing"
)

func completeIndex() *Index {
	return &Index{table: table{byID: map[string]*Row{}}, standing: standing{complete: true}, watchers: map[*Watcher]bool{}, forgotten: map[string]bool{}}
}

func TestASlowWatcherLosesItsChangesAndNobodyElses(t *testing.T) {
	ix := completeIndex()
	slow, quick := ix.Watch(t.Context(), make(chan struct{})), ix.Watch(t.Context(), make(chan struct{}))
	for i := range 2 * maxBacklog {
		id := fmt.Sprint(i)
		ix.set(id, rowAt(id, 1, "first"))
		if changes, lost := quick.Take(); lost || len(changes) != 1 || changes[0].Before != nil || changes[0].After.Name != "first" {
			t.Fatalf("the quick watcher got %+v, lost: %v", changes, lost)
		}
	}
	if changes, lost := slow.Take(); !lost || len(changes) > 0 {
		t.Fatalf("the slow watcher got %d changes, lost: %v", len(changes), lost)
	}
	ix.Forget("7")
	if changes, lost := slow.Take(); lost || len(changes) != 1 || changes[0].After != nil {
		t.Fatalf("after the loss it got %+v, lost: %v", changes, lost)
	}
}

func TestAReplyFromBeforeAForgetDoesNotBringTheRowBack(t *testing.T) {
	f := feed{ix: completeIndex()}
	f.set("a", rowAt("a", 1, ""))
	f.ix.Forget("a")
	if f.set("a", rowAt("a", 1, "")); f.ix.row("a") != nil {
		t.Fatal("the stale reply brought the row back")
	}
	f.asking()
	if f.set("a", rowAt("a", 2, "")); f.ix.row("a") == nil {
		t.Fatal("a later unarchive did not bring it back")
	}
}
