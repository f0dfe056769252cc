package codexsup_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// The test runs itself again, since a hard limit cannot be raised once it is lowered.
func TestPastTheCapOnDescriptorsOnlyNewTurnsAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const most = 16
	if appserver.MaxThreads() > most {
		again := exec.CommandContext(f.ctx, "/bin/sh", "-c", `ulimit -n 128; exec "$0" -test.run "^$1\$"`, expect.Must(os.Executable())(t), t.Name())
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	running := map[codexsup.Turn]*codextest.Held{}
	for range most {
		turn, held := f.hold(f.chat(), codexsup.Input{Text: "work"})
		running[turn] = held
	}
	late := f.chat()
	expect.Contains(t, f.refused(expect.ErrOf(f.try(late, codexsup.Input{Text: "one more"})), codexsup.ErrUnavailable).Message, "only 16 Chats")
	for turn, held := range running {
		held.Release()
		same(t, "the reply", f.ends(turn).Text, "held reply")
	}
	f.say(late, "an idle Chat makes room")
}
