package driver

import (
	"fmt"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/model"
)

func refusal(message string) string {
	return fmt.Sprintf(`"error":{"code":-32600,"message":%q}`, message)
}

func TestAnInterruptFailsUnlessTheTurnIsOverAnyway(t *testing.T) {
	for message, fails := range map[string]bool{"no active turn to interrupt": false, "something else": true} {
		s := newScripted(t, map[string]string{"turn/interrupt": refusal(message)})
		if result := s.interrupt(model.Effect{Thread: "thread"}); (result.Err != nil) != fails {
			t.Errorf("%q gave %v", message, result.Err)
		}
	}
}

func TestACompactionHasStartedOnlyIfCodexTookIt(t *testing.T) {
	for reply, started := range map[string]bool{`"result":{}`: true, refusal("no"): false} {
		s := newScripted(t, map[string]string{"thread/compact/start": reply})
		s.o.home, s.o.Lease, s.o.taken = new(homes.Home), &appserver.Lease{Conn: s.thread.conn}, s.thread
		if s.o.compact(model.Effect{Thread: "thread"}); s.o.run.started() != started {
			t.Errorf("after %s, started is %t", reply, !started)
		}
	}
}
