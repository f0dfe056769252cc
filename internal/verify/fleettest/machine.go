package fleettest

import (
	"context"
	"errors"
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
	m.open(tb, fleet)
	return m
}

func (m *Machine) open(tb testing.TB, fleet codexsup.Fleet) {
	tb.Helper()
	sup := expect.Must(codexsup.Open(tb.Context(), codexsup.Options{
		StateDir: m.StateDir, CodexHome: m.Home.Dir, Fleet: fleet,
		Settings:  codexsup.Settings{AppServer: codexsup.AppServer{Command: m.Home.Codex}},
		AppServer: func(o *appserver.Options) { o.Env = append(o.Env, m.Home.Env()...) },
	}))(tb)
	tb.Cleanup(func() { expect.OK(tb, sup.Close()) })
	m.Sup = sup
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

	opts   gateway.Options
	server *httptest.Server
}

// NewGateway starts a Gateway that allows these dangerous commands.
func NewGateway(tb testing.TB, allow ...string) *Gateway {
	tb.Helper()
	g := &Gateway{Machine: Machine{Home: codextest.NewHome(tb), StateDir: tb.TempDir()}}
	g.opts = gateway.Options{StateDir: g.StateDir, NodePolicy: nodecmd.Policy{Allow: allow}}
	g.Start(tb)
	return g
}

// Start serves again after Stop, at another URL. A [Link] can hide that.
func (g *Gateway) Start(tb testing.TB) {
	tb.Helper()
	opened := expect.Must(gateway.Open(g.opts))(tb)
	g.open(tb, opened)
	server := httptest.NewServer(opened.Handler(g.Sup))
	g.Gateway, g.server, g.URL = opened, server, "ws"+strings.TrimPrefix(server.URL, "http")
	tb.Cleanup(func() {
		expect.OK(tb, opened.Close())
		server.Close()
	})
}

// Stop ends the Supervisor and then the Gateway, as the command line does.
func (g *Gateway) Stop(tb testing.TB) {
	tb.Helper()
	expect.OK(tb, errors.Join(g.Sup.Close(), g.Close()))
	g.server.Close()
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
