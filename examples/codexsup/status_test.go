package main

import (
	"context"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func init() {
	scriptCommands["daemon"] = (*world).daemon
	scriptCommands["in-daemon"] = (*world).inDaemon
}

// daemon starts Codex's daemon, whose threads ask before they leave the sandbox.
func (w *world) daemon(ts *testscript.TestScript, _ []string) {
	w.home.Configure(`approval_policy = "on-request"`)
	w.home.Daemon(ts.Value("test").(testing.TB))
}

// in-daemon NAME TEXT starts a thread in the daemon as a terminal would, leaves its turn running, and sets $NAME.
func (w *world) inDaemon(ts *testscript.TestScript, args []string) {
	ctx := context.Background()
	conn := codextest.Dial(ts.Value("test").(testing.TB), appserver.Options{Transport: appserver.Unix, Home: w.home.Dir})
	started, err := conn.StartThread(ctx, nil, appserver.StartParams{})
	ts.Check(err)
	_, err = conn.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: started.Thread.ID, Text: args[1]})
	ts.Check(err)
	w.nameThread(ts, args[0], started.Thread.ID)
}
