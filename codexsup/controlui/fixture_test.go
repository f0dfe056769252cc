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

func newSite(t testing.TB) *site { return siteOn(t, codextest.NewHome(t)) }

func siteOn(t testing.TB, home *codextest.Home) *site {
	return &site{
		t: t, home: home, stateDir: t.TempDir(), scope: codexsup.ScopeAdmin, address: "127.0.0.1:0",
		wrap: func(h http.Handler) http.Handler { return h }, adjust: func(*controlui.Options) {},
	}
}

func (s *site) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) supervise(home *codextest.Home, stateDir string, fleet codexsup.Fleet) *codexsup.Supervisor {
	server := s.server
	server.Command = home.Codex
	sup, err := codexsup.Open(context.Background(), codexsup.Options{
		StateDir: stateDir, CodexHome: home.Dir, Resident: true, Fleet: fleet,
		Settings:  codexsup.Settings{AppServer: server},
		AppServer: func(o *appserver.Options) { o.Env = append(o.Env, "HOME="+home.User) },
	})
	s.ok(err)
	return sup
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
	s.address = listener.Addr().String()
	gw, err := gateway.Open(gateway.Options{StateDir: s.stateDir, URL: "ws://" + s.address})
	s.ok(err)
	sup := s.supervise(s.home, s.stateDir, gw)
	options := controlui.Options{
		Service: sup.As(codexsup.Caller{Scopes: []codexsup.Scope{s.scope}}), Pairing: gw, StateDir: s.stateDir, LinkCommand: "codexsup link",
	}
	s.sup = sup
	s.adjust(&options)
	ui, err := controlui.New(options)
	s.ok(err)
	mux := http.NewServeMux()
	mux.Handle("/", gw.Handler(sup))
	mux.Handle(prefix, s.wrap(ui))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: patience}
	go func() { _ = server.Serve(listener) }()
	s.gateway, s.ui = gw, ui
	s.stop = sync.OnceFunc(func() { s.ok(errors.Join(server.Close(), ui.Close(), gw.Close(), sup.Close())) })
	s.t.Cleanup(s.stop)
	return s
}

func (s *site) url(page string) string { return "http://" + s.address + prefix + page }

func (s *site) link() string {
	link, err := s.ui.Link(s.url(""))
	s.ok(err)
	return link
}

func (s *site) until(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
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

// joinNode runs a node that asks to pair, until leave is called or the test ends.
func (s *site) joinNode(name string, threads ...codextest.Thread) (leave func()) {
	home, stateDir := codextest.NewHome(s.t), s.t.TempDir()
	s.ok(home.Store(threads))
	sup := s.supervise(home, stateDir, nil)
	token, err := s.gateway.NodeToken(s.t.Context())
	s.ok(err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := node.Run(ctx, sup, node.Options{URL: "ws://" + s.address, Token: token, StateDir: stateDir, Name: name}); err != nil {
			s.t.Log("the node stopped:", err)
		}
	})
	leave = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		s.ok(sup.Close())
	})
	s.t.Cleanup(leave)
	return leave
}

// sessions counts the browsers that are signed in.
func (s *site) sessions() int {
	kept, err := filepath.Glob(filepath.Join(s.stateDir, "control-ui", "session-*"))
	s.ok(err)
	return len(kept)
}
