package driver

import (
	"slices"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/verify/memstore"
	"github.com/codexsup/go-sdk/model"
)

// step commits one use of the ledger by an operation.
func step(t *testing.T, db store.Store, o *operation, use func(*ledger)) {
	t.Helper()
	err := db.Update(t.Context(), func(tx store.Tx) error {
		l := &ledger{o: o, tx: tx}
		use(l)
		return l.err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAMirrorThatLosesItsOldestMessageKeepsTheOthersIDs(t *testing.T) {
	db := memstore.New()
	mirror := func(items ...string) (ids []int64) {
		read := new(mirrored)
		for _, item := range items {
			read.rows = append(read.rows, store.Message{Role: "user", Turn: item, Item: item, Text: item})
		}
		step(t, db, new(operation), func(l *ledger) {
			l.Put(model.Chat{Key: "chat"})
			l.Write("chat", model.Mirror, read)
			for _, m := range l.messages("chat", 0) {
				ids = append(ids, m.ID)
			}
		})
		return ids
	}
	before, after := mirror("a", "b", "c"), mirror("b", "c", "d")
	if len(after) != 3 || !slices.Equal(after[:2], before[1:]) {
		t.Errorf("the ids were %v and are %v", before, after)
	}
}

func TestARepeatedImportLooksBackOnlyForAnUnsettledCopy(t *testing.T) {
	began, origin := time.Unix(1_700_000_000, 0), model.Place{Host: "home", Thread: "origin"}
	for unsettled, want := range map[bool]time.Time{true: began, false: {}} {
		db := memstore.New()
		first, repeat := &operation{importing: &importing{since: began}}, &operation{importing: new(importing)}
		step(t, db, first, func(l *ledger) { l.PutImport(origin, model.Imported{Unsettled: unsettled}) })
		step(t, db, repeat, func(l *ledger) { l.Import(origin) })
		if got := repeat.importing.since; !got.Equal(want) {
			t.Errorf("unsettled is %t, and it looks back to %v, want %v", unsettled, got, want)
		}
	}
}
