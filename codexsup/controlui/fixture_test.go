package controlui_test

import (
	"context"
	"errors"
	"flag"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/controlui"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/nodecmd"
)

// patience bounds every wait. Only a failing test uses it up.
var patience time.Duration

func init() {
	flag.DurationVar(&patience, "patience", 2*time.Minute, "how long a test waits for a page")
}

const prefix = "/some/prefix/"

// site is a Gateway and its UI on a throwaway Codex home. Add threads before start.
type site struct {
	t        testing.TB
	home     *codextest.Home
	stateDir string
	scope    codexsup.Scope
	server   codexsup.AppServer
	// wrap may stand between the browser and the UI.
	wrap func(http.Handler) http.Handler
	// adjust may change the UI's options.
	adjust func(*controlui.Options)

	address string
	sup     *codexsup.Supervisor
	gateway *gateway.Gateway
	ui      *controlui.Handler
	// stop cuts the browser off before the Supervisor closes, as a dying server does.
	stop func()
}

func newSite(t testing.TB) *site { return siteIn(t, codextest.NewHome(t), t.TempDir()) }

func siteIn(t testing.TB, home *codextest.Home, stateDir string) *site {
	return &site{
		t: t, home: home, stateDir: stateDir, scope: codexsup.ScopeAdmin, address: "127.0.0.1:0",
		wrap: func(h http.Handler) http.Handler { return h }, adjust: func(*controlui.Options) {},
	}
}

func (s *site) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func supervise(home *codextest.Home, stateDir string, server codexsup.AppServer, fleet codexsup.Fleet) (*codexsup.Supervisor, error) {
	server.Command = home.Codex
	return codexsup.Open(context.Background(), codexsup.Options{
		StateDir: stateDir, CodexHome: home.Dir, Resident: true, Fleet: fleet,
		Settings:  codexsup.Settings{AppServer: server},
		AppServer: func(o *appserver.Options) { o.Env = append(o.Env, home.Options().Env...) },
	})
}

// start serves on the same address and state folder each time.
func (s *site) start() *site {
	s.t.Helper()
	var listener net.Listener
	// Another program's outgoing connection may have the port for a moment.
	s.until("the port is free", func() bool {
		listener, _ = net.Listen("tcp", s.address)
		return listener != nil
	})
	closeAll, err := s.serve(listener)
	s.ok(err)
	s.stop = sync.OnceFunc(func() { s.ok(closeAll()) })
	s.t.Cleanup(s.stop)
	return s
}

func (s *site) serve(listener net.Listener) (closeAll func() error, err error) {
	s.address = listener.Addr().String()
	gw, err := gateway.Open(gateway.Options{
		StateDir: s.stateDir, URL: "ws://" + s.address, NodePolicy: nodecmd.Policy{Allow: nodecmd.Commands(nodecmd.Turns)},
		AllowCommands: func(commands []string) (nodecmd.Policy, error) {
			return nodecmd.Policy{Allow: append(nodecmd.Commands(nodecmd.Turns), commands...)}, nil
		},
	})
	if err != nil {
		return nil, err
	}
	sup, err := supervise(s.home, s.stateDir, s.server, gw)
	if err != nil {
		return nil, err
	}
	options := controlui.Options{
		Service: sup.As(codexsup.Caller{Scopes: []codexsup.Scope{s.scope}}), Pairing: gw, StateDir: s.stateDir, LinkCommand: "codexsup link",
	}
	s.sup, s.gateway = sup, gw
	s.adjust(&options)
	ui, err := controlui.New(options)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", gw.Handler(sup))
	mux.Handle(prefix, s.wrap(ui))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: patience}
	go func() { _ = server.Serve(listener) }()
	s.ui = ui
	return func() error { return errors.Join(server.Close(), ui.Close(), gw.Close(), sup.Close()) }, nil
}

func (s *site) url(page string) string { return "http://" + s.address + prefix + page }

func (s *site) link() string {
	link, err := controlui.Link(s.stateDir, s.url(""))
	s.ok(err)
	return link
}

func (s *site) until(what string, holds func() bool) {
	s.t.Helper()
	if !eventually(holds) {
		s.t.Fatalf("gave up waiting until %s", what)
	}
}

// eventually asks less often the longer it has waited, which leaves a busy machine to what it waits for.
func eventually(holds func() bool) bool {
	for began := time.Now(); !holds(); time.Sleep(min(10*time.Millisecond+time.Since(began)/10, time.Second)) {
		if time.Since(began) > patience {
			return false
		}
	}
	return true
}

// branch continues a thread, and returns its Chat's key.
func (s *site) branch(thread codextest.Thread) string {
	s.t.Helper()
	chat, err := s.sup.Continue(s.t.Context(), codexsup.Ref{ThreadID: thread.ID})
	s.ok(err)
	return chat.Key
}

func (s *site) archived(thread codextest.Thread) bool {
	moved, err := filepath.Glob(filepath.Join(s.home.Dir, "archived_sessions", "*"+thread.ID+"*"))
	s.ok(err)
	return len(moved) > 0
}

// machine is a node with a Codex home of its own, behind a link that a test can break.
type machine struct {
	site    *site
	home    *codextest.Home
	link    *fleettest.Link
	options node.Options
	leave   func()
}

// joinNode runs a node that asks to pair, until it leaves or the test ends.
func (s *site) joinNode(name string, threads ...codextest.Thread) *machine {
	home := codextest.NewHome(s.t)
	s.ok(home.Store(threads))
	return s.joinNodeOn(name, home)
}

func (s *site) joinNodeOn(name string, home *codextest.Home) *machine {
	m := &machine{site: s, home: home, link: fleettest.NewLink(s.t, "ws://"+s.address)}
	token, err := s.gateway.NodeToken(s.t.Context())
	s.ok(err)
	m.options = node.Options{URL: m.link.URL, Token: token, StateDir: s.t.TempDir(), Name: name, AllowResume: true}
	m.run()
	return m
}

func (m *machine) run() {
	s, options := m.site, m.options
	sup, err := supervise(m.home, options.StateDir, codexsup.AppServer{}, nil)
	s.ok(err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := node.Run(ctx, sup, options); err != nil {
			s.t.Log("the node stopped:", err)
		}
	})
	m.leave = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		s.ok(sup.Close())
	})
	s.t.Cleanup(m.leave)
}

// approve waits until the node is paired and connected, and gives its host's id.
func (m *machine) approve() (hostID string) {
	s := m.site
	s.until("the node is connected", func() bool {
		nodes, err := s.gateway.ListNodes(s.t.Context())
		s.ok(err)
		for _, n := range nodes {
			if hostID = codexsup.NodeHostPrefix + n.NodeID; n.PendingRequestID == "" {
				return n.Connected
			}
			_, _ = s.gateway.ApproveNode(s.t.Context(), n.PendingRequestID) // the next look shows whether it held
		}
		return false
	})
	return hostID
}

// run sends a message from outside the browser, and waits for its turn's end.
func (s *site) run(key, text string) {
	s.t.Helper()
	turn, err := s.sup.Send(s.t.Context(), key, codexsup.Input{Text: text})
	s.ok(err)
	_, err = turn.Wait(s.t.Context())
	s.ok(err)
}

// sessions counts the browsers that are signed in.
func (s *site) sessions() int {
	kept, err := filepath.Glob(filepath.Join(s.stateDir, "control-ui", "session-*"))
	s.ok(err)
	return len(kept)
}
