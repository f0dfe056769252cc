package driver

import (
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

func TestAJoinedTurnStreamsAPlanAsItDoesAReply(t *testing.T) {
	v := newVisit(&operation{Req: model.Request{Thread: "thread"}})
	var deltas []string
	v.listener = func(event api.Event) bool {
		if event.Type == api.EventDelta {
			deltas = append(deltas, event.Text)
		}
		return true
	}
	v.open["plan"] = ""
	v.hear(appserver.Event{Method: appserver.EventPlanDelta, ThreadID: "thread", ItemID: "plan", Delta: "first this"})
	v.hear(appserver.Event{Method: appserver.EventPlanDelta, ThreadID: "thread", ItemID: "start missed", Delta: "the rest"})
	if !slices.Equal(deltas, []string{"first this"}) {
		t.Errorf("the deltas are %q", deltas)
	}
}

func TestAThreadThatIsItsOwnParentIsNoPartOfAJoinedTurn(t *testing.T) {
	v := newVisit(new(operation))
	v.conn = newScripted(t, map[string]string{"thread/read": `"result":{"thread":{"id":"loop","parentThreadId":"loop"}}`}).thread.conn
	if v.belongs(t.Context(), "loop") {
		t.Error("it belongs")
	}
}
