package turns

import (
	"testing"

	"github.com/codexsup/go-sdk/codexsup/api"
)

func TestWhoeverHasHeardTheEndFindsTheTurnFinished(t *testing.T) {
	var table Table
	for range 20_000 {
		turn := New(t.Context(), "chat", "send")
		table.Add(turn)
		go table.Finish(turn, api.Event{Type: api.EventDone})
		<-turn.Ctx.Done()
		if table.FindRunning("chat", "send") != nil || table.FindFinished("chat", "send") == nil {
			t.Fatal("a turn that has ended is not listed as finished")
		}
	}
}
