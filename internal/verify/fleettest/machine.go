package fleettest

import (
	"context"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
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
	m.Sup = expect.Must(codexsup.Open(tb.Context(), codexsup.Options{
		StateDir: m.StateDir, CodexHome: m.Home.Dir, Fleet: fleet,
		Settings:  codexsup.Settings{AppServer: codexsup.AppServer{Command: m.Home.Codex}},
		AppServer: func(o *appserver.Options) { o.Env = append(o.Env, m.Home.Env()...) },
	}))(tb)
	tb.Cleanup(func() { expect.OK(tb, m.Sup.Close()) })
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
	g := &Gateway{Gateway: expect.Must(gateway.Open(gateway.Options{StateDir: tb.TempDir(), NodePolicy: nodecmd.Policy{Allow: allow}}))(tb)}
	g.Machine = NewMachine(tb, g.Gateway)
	server := httptest.NewServer(g.Handler(g.Sup))
	g.URL = "ws" + strings.TrimPrefix(server.URL, "http")
	tb.Cleanup(func() {
		expect.OK(tb, g.Close())
		server.Close()
	})
	return g
}

// Approve grants all that the node of that name asks for, waits until it is
// connected, and returns its status.
func (g *Gateway) Approve(tb testing.TB, name string) (status gateway.NodeStatus) {
	tb.Helper()
	expect.Eventually(tb, "the node "+name+" is connected", func() bool {
		approval, _ := g.ApproveNode(tb.Context(), name) // it may not have asked yet
		status = approval.Node
		return status.Connected && status.PendingRequestID == ""
	})
	return status
}
