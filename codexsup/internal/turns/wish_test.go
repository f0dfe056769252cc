package turns

import (
	"testing"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// A context that never ends stays in its parent's memory for as long as the server runs.
func TestTheLastWaitForAWishEndsWithTheTurn(t *testing.T) {
	turn := New(t.Context(), "chat", "send")
	_, wait := turn.Listen(true)
	if wait.Err() != nil {
		t.Fatal("the wait ended with no wish")
	}
	turn.Finish(api.Event{Type: api.EventDone})
	if wait.Err() == nil {
		t.Error("the wait outlasts its turn")
	}
}
