package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/codexsup/controlui"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/internal/netguard"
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
	Bind           string   `placeholder:"ADDR" help:"Address to listen on (default: 127.0.0.1). Any but loopback needs TLS."`
	TLSCert        string   `name:"tls-cert" and:"tls" placeholder:"FILE" help:"Serve TLS with this PEM certificate."`
	TLSKey         string   `name:"tls-key" and:"tls" placeholder:"FILE" help:"The certificate's key."`
	BehindTLSProxy bool     `name:"behind-tls-proxy" help:"Listen beyond loopback without TLS, because a proxy in front ends it."`
	AllowHost      []string `placeholder:"NAME" help:"A host name that clients may use, such as that proxy's."`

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
		return err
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
	public, address, err := c.listen(cfg.Gateway)
	if err != nil {
		return nil, err
	}
	a.atExit(func() error { _ = public.Close(); return nil }) // the HTTP server may have closed it

	s, local := &server{URL: address}, beacon{URL: address, Token: rand.Text(), PID: os.Getpid(), CodexHome: here.codexHome, Config: here.config}
	local.Settings = settingsDigest(cfg.Settings)
	token := cmp.Or(a.Token, cfg.Gateway.Token)
	if token == "" {
		s.tokenFile = filepath.Join(here.stateDir, "gateway-token")
	}
	s.gateway, err = gateway.Open(gateway.Options{
		StateDir: here.stateDir, Token: token, Authenticate: local.authenticate, NodePolicy: nodecmd.Policy(cfg.NodeCommands),
		AllowedHosts: c.AllowHost, AllowedOrigins: cfg.Gateway.AllowedOrigins, BehindTLSProxy: c.BehindTLSProxy, Logger: a.logger(),
	})
	if err != nil {
		return nil, err
	}
	a.atExit(s.gateway.Close)
	showStarting := a.showStarting()
	sup, err := a.open(ctx, cfg, codexsup.Options{Resident: true, Fleet: s.gateway, Logger: a.logger(), OnStarting: func(waited time.Duration) {
		s.gateway.Starting(waited)
		showStarting(waited)
	}})
	if err != nil {
		return nil, err
	}

	ui, err := controlui.New(controlui.Options{
		Service: sup.As(owner), Pairing: s.gateway, StateDir: here.stateDir, LinkCommand: cmp.Or(c.linkCommand, "codexsup link"),
		AllowedHosts: c.AllowHost, BehindTLSProxy: c.BehindTLSProxy, Logger: a.logger(),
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
	a.followConfig(ctx, here.config, cfg, func(next config.Config) error {
		if err := sup.Configure(next.Settings); err != nil {
			return err
		}
		s.gateway.SetNodePolicy(nodecmd.Policy(next.NodeCommands))
		local.Settings = settingsDigest(next.Settings)
		return local.write(here.stateDir)
	})
	return s, nil
}

func (b beacon) authenticate(token string) (codexsup.Caller, bool) {
	if subtle.ConstantTimeCompare([]byte(token), []byte(b.Token)) != 1 {
		return codexsup.Caller{}, false
	}
	return owner, true
}

// listen returns the listener and its URL. Flags win over the configuration.
func (c *serveCommand) listen(cfg config.Gateway) (net.Listener, string, error) {
	host, port := strings.Trim(cmp.Or(c.Bind, cfg.Bind, localIP), "[]"), cmp.Or(cfg.Port, defaultPort)
	if c.Port != nil {
		port = int(*c.Port)
	}
	if c.TLSCert != "" {
		cfg.TLS = config.TLS{Enabled: true, CertFile: c.TLSCert, KeyFile: c.TLSKey}
	}
	var secure *tls.Config
	if cfg.TLS.Enabled {
		certificate, err := tls.LoadX509KeyPair(cfg.TLS.CertFile, cfg.TLS.KeyFile)
		if err != nil {
			return nil, "", usage("TLS needs a certificate and its key, from --tls-cert and --tls-key: %v", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}}
	} else if !netguard.IsLoopback(host) && !c.BehindTLSProxy {
		return nil, "", usage("%s is not loopback, and a token must not cross a network in the clear; give --tls-cert and --tls-key", host)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, "", codexsup.ErrUnavailable.Errorf("%v; choose another --port or --bind", err)
	}
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	address := net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	if secure == nil {
		return listener, "ws://" + address, nil
	}
	return tls.NewListener(listener, secure), "wss://" + address, nil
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
