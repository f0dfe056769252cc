package driver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/nodecmd"
)

func TestTheEventsAfterAnOversizedOneAreHeard(t *testing.T) {
	run := &execRun{thread: "t"}
	fmt.Fprintln(run, `{"type":"thread.started","thread_id":"t"}`)
	fmt.Fprint(run, strings.Repeat("x", nodecmd.MaxReply))
	fmt.Fprintln(run, "x\n"+`{"type":"item.completed","item":{"type":"agent_message","text":"done"}}`+"\n"+`{"type":"turn.completed"}`)
	if text, err := run.result(t.Context(), nil); text != "done" || err != nil {
		t.Fatalf("the turn gave %q, %v", text, err)
	}
}
