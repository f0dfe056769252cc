package driver

import (
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
)

func TestAReplyThatWasHeardIsLoggedThoughCodexsListLags(t *testing.T) {
	ended := &turns.Ending{Result: api.Result{Status: api.Completed}}
	reader := &tailReader{operation: &operation{run: &run{venue: new(localTurn), ended: ended}}}
	reader.witness.Native = "turn"
	reader.witness.Steps = []turns.Step{{Entry: api.Entry{ID: "reply", Type: appserver.ItemAgentMessage, Text: "heard"}}}
	rows, running := reader.rowsOf(appserver.Turn{ID: "turn", Status: appserver.TurnInProgress})
	if running || !slices.ContainsFunc(rows, func(m store.Message) bool { return m.Text == "heard" }) {
		t.Errorf("running is %t, and the rows are %+v", running, rows)
	}
}
