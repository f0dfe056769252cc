package main

import (
	"context"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func init() {
	scriptCommands["daemon"] = (*world).daemon
	scriptCommands["in-daemon"] = (*world).inDaemon
	scriptCommands["codex-terminal"] = (*world).codexTerminal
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
	id, _, err := codextest.BeginTurn(ctx, conn, "", args[1])
	ts.Check(err)
	w.nameThread(ts, args[0], id)
}

// terminals has the Codex terminal of each script that runs one.
var terminals sync.Map

// codex-terminal TEXT starts Codex's own terminal on that prompt, and waits until it asks for approval.
// codex-terminal shows TEXT waits until it has drawn that, and its question has closed.
func (w *world) codexTerminal(ts *testscript.TestScript, args []string) {
	if len(args) == 1 {
		terminal := w.home.Terminal(ts.Value("test").(testing.TB), args[0])
		terminals.Store(w, terminal)
		terminal.Await("it asks", terminal.Asking)
		return
	}
	started, _ := terminals.Load(w)
	terminal := started.(*codextest.Terminal)
	terminal.AwaitText(args[1])
	terminal.Await("its question closes", func() bool { return !terminal.Asking() })
}
