package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/codexsup/controlui"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() {
	register(groupServing, 10, "serve", "Run the Gateway and the web UI.", &serveCommand{})
}

const (
	defaultPort = 18789
	localIP     = "127.0.0.1"
)

var owner = codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeAdmin}}

type serveCommand struct {
	Port           *uint16  `placeholder:"N" help:"Port to listen on; 0 picks a free one (default: 18789)."`
	Bind           string   `placeholder:"ADDR" help:"Address to listen on (default: 127.0.0.1). Any but loopback is served with TLS."`
	TLSCert        string   `name:"tls-cert" and:"tls" placeholder:"FILE" help:"Serve TLS with this PEM certificate, in place of one that serve makes itself."`
	TLSKey         string   `name:"tls-key" and:"tls" placeholder:"FILE" help:"The certificate's key."`
	BehindTLSProxy bool     `name:"behind-tls-proxy" help:"Listen beyond loopback without TLS, because a proxy in front ends it."`
	AllowHost      []string `placeholder:"NAME" help:"A host name that clients may use, such as that proxy's."`
	Log            bool     `help:"Log who paired, approved, ran and was refused what, as JSON on standard error, which is the default unless that is a terminal."`

	// linkCommand replaces what a browser is told to run for a new link.
	linkCommand string
}

// server is a serve that is ready. It runs until the command ends.
type server struct {
	URL   string `json:"url"`
	UIURL string `json:"uiUrl"`

	gateway *gateway.Gateway
	// tokenFile is where the owner's token is, unless the user gave it.
	tokenFile string
}

func (c *serveCommand) Run(ctx context.Context, a *app) error {
	if a.URL != "" {
		return usage("serve listens at --bind and --port; leave out --url")
	}
	s, err := c.start(ctx, a)
	if err != nil {
		return a.unlessStopped(err)
	}
	return s.announceAndWait(ctx, a)
}

func (s *server) announceAndWait(ctx context.Context, a *app) error {
	err := a.printLine(s, func() {
		a.Out.Printf("Gateway  %s\n", s.URL)
		a.Out.Printf("Web UI   ")
		a.Out.Paint(console.Bold, "%s\n", s.UIURL)
		if s.tokenFile != "" {
			a.hint("The Gateway's token is in %s.", a.folder(s.tokenFile))
		}
		a.hint("The link signs one browser in, once. Ctrl-C stops it all.")
	})
	if err != nil {
		return err
	}
	<-ctx.Done()
	return a.unlessStopped(context.Cause(ctx))
}

func (c *serveCommand) start(ctx context.Context, a *app) (*server, error) {
	here, err := a.locations()
	if err != nil {
		return nil, err
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	release, err := claimFolder(here.stateDir)
	if err != nil {
		return nil, err
	}
	a.atExit(release)
	if err := a.takeTheLead(ctx, cfg); err != nil {
		return nil, err
	}
	public, err := c.listen(cfg.Gateway, here.stateDir, a.shared)
	if err != nil {
		return nil, err
	}
	a.atExit(func() error { _ = public.Close(); return nil }) // the HTTP server may have closed it

	address, log := public.url, c.logger(a)
	s, local := &server{URL: address}, beacon{URL: address, Token: rand.Text(), PID: os.Getpid(), CodexHome: here.codexHome, Config: here.config}
	local.Settings = settingsDigest(cfg)
	token := cmp.Or(a.Token, cfg.Gateway.Token)
	if token == "" {
		s.tokenFile = filepath.Join(here.stateDir, "gateway-token")
	}
	s.gateway, err = gateway.Open(gateway.Options{
		StateDir: here.stateDir, Token: token, Authenticate: local.authenticate, NodePolicy: nodecmd.Policy(cfg.NodeCommands),
		Store: a.shared, URL: public.nodeURL, Pinned: public.pinned,
		AllowCommands: func(commands []string) (nodecmd.Policy, error) { return allowCommands(here.config, commands) },
		AllowedHosts:  c.AllowHost, AllowedOrigins: cfg.Gateway.AllowedOrigins, BehindTLSProxy: c.BehindTLSProxy, Logger: log,
	})
	if err != nil {
		return nil, err
	}
	a.atExit(s.gateway.Close)
	showStarting := a.showStarting()
	sup, err := a.open(ctx, cfg, codexsup.Options{Resident: true, Fleet: s.gateway, Logger: log, OnStarting: func(waited time.Duration) {
		s.gateway.Starting(waited)
		showStarting(waited)
	}})
	if err != nil {
		return nil, err
	}

	ui, err := controlui.New(controlui.Options{
		Service: sup.As(owner), Pairing: s.gateway, Store: a.shared, StateDir: here.stateDir, LinkCommand: cmp.Or(c.linkCommand, "codexsup link"),
		AllowedHosts: c.AllowHost, BehindTLSProxy: c.BehindTLSProxy, Logger: log,
	})
	if err != nil {
		return nil, err
	}
	a.atExit(ui.Close)
	local.UI = "http" + strings.TrimPrefix(address, "ws") + uiPath
	if c.BehindTLSProxy && len(c.AllowHost) > 0 {
		local.UI = "https://" + c.AllowHost[0] + uiPath
	}
	if s.UIURL, err = ui.Link(local.UI); err != nil {
		return nil, err
	}
	handler := routes(s.gateway.Handler(sup), ui)
	a.serveHTTP(public, handler)
	// Commands on this machine need neither the certificate's name nor its issuer.
	if !strings.HasPrefix(address, "ws://"+localIP+":") {
		private, err := net.Listen("tcp", localIP+":0")
		if err != nil {
			return nil, err
		}
		local.URL = "ws://" + private.Addr().String()
		a.serveHTTP(private, handler)
	}
	douse, err := local.light(ctx, here.stateDir)
	if err != nil {
		return nil, err
	}
	a.atExit(douse)
	a.background(ctx, trimWhenQuiet)
	notify := a.startNotifier(ctx, sup, cfg.Notify)
	a.followConfig(ctx, here.config, cfg, func(next config.Config) error {
		if next.StoreURL != cfg.StoreURL {
			return usage("store.url changes only with a restart")
		}
		if err := sup.Configure(next.Settings); err != nil {
			return err
		}
		notify(next.Notify)
		s.gateway.SetNodePolicy(nodecmd.Policy(next.NodeCommands))
		local.Settings = settingsDigest(next)
		return local.write(here.stateDir)
	})
	return s, nil
}

// logger keeps a person's terminal to warnings.
func (c *serveCommand) logger(a *app) *slog.Logger {
	if !c.Log && (a.Err.Width > 0 || c.linkCommand != "") {
		return a.logger()
	}
	return slog.New(slog.NewJSONHandler(a.Err, nil))
}

func allowCommands(path string, commands []string) (nodecmd.Policy, error) {
	edit, err := config.AllowNodeCommands(path, commands)
	if err == nil {
		_, err = edit.Apply()
	}
	var cfg config.Config
	if err == nil {
		cfg, err = config.Load(path)
	}
	if err != nil {
		return nodecmd.Policy{}, codexsup.ErrUnavailable.Errorf("the configuration does not allow it yet, because %v; mend that, and try again", err).Lasting()
	}
	return nodecmd.Policy(cfg.NodeCommands), nil
}

func (b beacon) authenticate(token string) (codexsup.Caller, bool) {
	if subtle.ConstantTimeCompare([]byte(token), []byte(b.Token)) != 1 {
		return codexsup.Caller{}, false
	}
	return owner, true
}

func (a *app) serveHTTP(listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		// Anyone can fail a TLS handshake, and must not fill the terminal by it.
		ErrorLog: slog.NewLogLogger(a.logger().Handler(), slog.LevelInfo),
	}
	a.atExit(server.Close)
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.cancel(err)
		}
	}()
}
