//go:build unix

package appserver_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func TestASlowMCPServerHoldsUpOnlyTheThreadsThatNeedIt(t *testing.T) {
	home := codextest.NewHome(t)
	source := home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "a", Assistant: "b"}}})
	started, gate := filepath.Join(home.User, "started"), filepath.Join(home.User, "gate")
	slow := script(filepath.Join(home.User, "slow"), fmt.Sprintf("echo >>%q; until [ -e %q ]; do sleep 0.05; done; exec %q", started, gate, must(os.Executable())))
	home.Configure(labServerConfig() + fmt.Sprintf("command = %q", slow))
	conn := home.Dial(t)

	bare := must(conn.ReadConfig(t.Context(), home.Work)).WithoutMCPServers(appserver.Overrides{Cwd: home.Work})
	must(conn.ForkThread(t.Context(), nil, appserver.ForkParams{ThreadID: source.ID, Ephemeral: true, Overrides: bare}))

	loaded := make(chan error)
	go func() { loaded <- second(conn.StartThread(t.Context(), nil, appserver.StartParams{})) }()
	eventually(t, "the server starts", func() bool { return second(os.Stat(started)) == nil })
	// The watchdog rests on this answer.
	check(conn.Ping(t.Context()))
	check(os.WriteFile(gate, nil, 0o600))
	check(<-loaded)
	if starts := len(must(os.ReadFile(started))); starts != 1 {
		t.Errorf("the server was started %d times", starts)
	}
}
