package codexsup_test

import (
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestOverAWebSocketNoChatRunsWiderThanCodexWouldRunItsSource(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("sandbox_mode = 'workspace-write'")
	server := f.home.Listen(t, appserver.WebSocket)
	f.opts.Settings.AppServer = codexsup.AppServer{Transport: appserver.WebSocket, URL: server.URL, AuthToken: server.AuthToken}
	config := f.read(filepath.Join(f.home.Dir, "config.toml"))
	ranIn := func(sandbox string) string {
		return f.home.Add(codextest.Thread{Sandbox: sandbox, Turns: []codextest.Turn{{User: "one", Assistant: "two"}}}).ID
	}

	same(t, "a branch of a thread that could write does", f.canWrite(f.branch(ranIn("workspace-write")).Key, f.home.Work), true)
	source := ranIn("read-only")
	key := f.branch(source).Key
	branchWrites := f.canWrite(key, f.home.Work)
	same(t, "after a restart, it writes as before", func() bool { f.restart(); return f.canWrite(key, f.home.Work) }(), branchWrites)
	same(t, "a Chat in place writes", f.canWrite(f.continueWith(ranIn("read-only"), inPlace).Key, f.home.Work), false)
	f.refused(expect.ErrOf(f.carryOn(source, inFull)), codexsup.ErrIneligible)
	same(t, "the configuration", f.read(filepath.Join(f.home.Dir, "config.toml")), config)

	fork := expect.Must(f.home.Dial(t).ForkThread(f.ctx, nil, appserver.ForkParams{ThreadID: source, Ephemeral: true}))(t)
	same(t, "a branch of a read-only thread writes", branchWrites, fork.Sandbox.Mode() != "read-only")
}
