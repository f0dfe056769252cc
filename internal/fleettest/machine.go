package fleettest

import (
	"context"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Machine is a Supervisor on a Codex home of its own. Its Codex starts with the
// first call that needs one, so add threads before that.
type Machine struct {
	Home     *codextest.Home
	Sup      *codexsup.Supervisor
	StateDir string
}

// NewMachine opens a Machine. fleet may be nil.
func NewMachine(tb testing.TB, fleet codexsup.Fleet) Machine {
	tb.Helper()
	m := Machine{Home: codextest.NewHome(tb), StateDir: tb.TempDir()}
	m.Sup = Must(codexsup.Open(tb.Context(), codexsup.Options{
		StateDir: m.StateDir, CodexHome: m.Home.Dir, Fleet: fleet,
		Settings:  codexsup.Settings{AppServer: codexsup.AppServer{Command: m.Home.Codex}},
		AppServer: func(o *appserver.Options) { o.Env = append(o.Env, m.Home.Env()...) },
	}))(tb)
	tb.Cleanup(func() { Check(tb, m.Sup.Close()) })
	return m
}

// RunNode runs the Machine as a node. wait gives what [node.Run] returned, and
// stop ends it first.
func (m Machine) RunNode(tb testing.TB, opts node.Options) (wait, stop func() error) {
	opts.StateDir = m.StateDir
	ctx, cancel := context.WithCancel(tb.Context())
	ended := make(chan error, 1)
	go func() { ended <- node.Run(ctx, m.Sup, opts) }()
	wait = sync.OnceValue(func() error { return <-ended })
	stop = func() error {
		cancel()
		return wait()
	}
	tb.Cleanup(func() { _ = stop() }) // a test that cares has looked
	return wait, stop
}

// Gateway is a Machine that serves.
type Gateway struct {
	Machine
	*gateway.Gateway
	URL string
}

// NewGateway starts a Gateway that allows these dangerous commands.
func NewGateway(tb testing.TB, allow ...string) *Gateway {
	tb.Helper()
	g := &Gateway{Gateway: Must(gateway.Open(gateway.Options{StateDir: tb.TempDir(), NodePolicy: nodecmd.Policy{Allow: allow}}))(tb)}
	g.Machine = NewMachine(tb, g.Gateway)
	server := httptest.NewServer(g.Handler(g.Sup))
	g.URL = "ws" + strings.TrimPrefix(server.URL, "http")
	tb.Cleanup(func() {
		Check(tb, g.Close())
		server.Close()
	})
	return g
}

// Approve grants all that the node of that name asks for, waits until it is
// connected, and returns its status.
func (g *Gateway) Approve(tb testing.TB, name string) (status gateway.NodeStatus) {
	tb.Helper()
	Eventually(tb, "the node "+name+" is connected", func() bool {
		approval, _ := g.ApproveNode(tb.Context(), name) // it may not have asked yet
		status = approval.Node
		return status.Connected && status.PendingRequestID == ""
	})
	return status
}

// Eventually waits, for as long as a loaded machine could need, until done.
func Eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	pause := 5 * time.Millisecond
	for deadline := time.Now().Add(5 * time.Minute); !done(); pause = min(pause+pause/4, time.Second) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}

// Check fails the test on an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Must is Check for a call with a result: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		Check(tb, err)
		return value
	}
}
