package driver

import (
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/verify/memstore"
	"github.com/codexsup/go-sdk/model"
)

func TestASharedTurnHasOnlyTheStartOfAHugeMessage(t *testing.T) {
	db, l := memstore.New(), life.Begin(slog.New(slog.DiscardHandler))
	defer l.End()
	step(t, db, new(operation), func(l *ledger) { l.Put(model.Chat{Key: "chat", Flight: "send"}) })
	turn, text := turns.New(t.Context(), "chat", "send"), strings.Repeat("x", 2*maxSharedText)
	turn.Record(turns.Step{Entry: api.Entry{ID: "reply", Type: appserver.ItemAgentMessage, Text: text}})
	sharing := &sharer{s: &Driver{Store: records.New(l, db)}, turn: turn, native: new(atomic.Pointer[string])}
	if err := sharing.publish(); err != nil {
		t.Fatal(err)
	}
	step(t, db, new(operation), func(l *ledger) {
		snapshot, _, err := turns.Shared.Get(l.tx, "chat", "send")
		if err != nil || len(snapshot.Steps) != 1 || snapshot.Steps[0].Text != text[:maxSharedText] {
			t.Errorf("the snapshot's %d steps are not the message's start: %v", len(snapshot.Steps), err)
		}
	})
	if own := turn.Progress().Steps[0].Text; own != text {
		t.Errorf("the turn itself has %d of %d bytes", len(own), len(text))
	}
}
