package driver

import (
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/model"
)

func TestAStoppedCommandIsUnknownUnlessCodexConfirmsItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScripted(t, map[string]string{
			"thread/backgroundTerminals/list":      `"result":{"data":[{"itemId":"slow","processId":"1"},{"itemId":"deaf","processId":"2"}]}`,
			"thread/backgroundTerminals/terminate": `"result":{}`,
		})
		for _, id := range []string{"slow", "deaf"} {
			s.open[id] = api.Entry{ID: id, Type: appserver.ItemCommand, Status: appserver.TurnInProgress}
		}
		time.AfterFunc(commandWait/2, func() {
			s.notify(appserver.EventItemCompleted, `"item":{"id":"slow","type":"commandExecution","status":"failed"}`)
		})
		if result := s.o.endCommands(model.Effect{Thread: "thread"}); result.Err != nil {
			t.Fatal(result.Err)
		}
		got := map[string]string{}
		for _, step := range s.o.run.Progress().Steps {
			got[step.ID] = step.Status
		}
		if want := map[string]string{"slow": "failed", "deaf": turns.Unknown}; !maps.Equal(got, want) {
			t.Errorf("the commands are %v, want %v", got, want)
		}
	})
}
