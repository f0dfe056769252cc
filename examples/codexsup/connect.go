package main

import (
	"context"
	"crypto/x509"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/tools"
	"github.com/codexsup/go-sdk/internal/netguard"
)

// connect starts the deadline and returns what the command acts on: the
// Gateway that --url names, with that scope; else, as the owner, the state
// folder's serve or a Supervisor in this process.
func (a *app) connect(ctx context.Context, scope codexsup.Scope) (codexsup.Service, error) {
	a.deadline.start()
	if a.service == nil {
		service, err := a.reach(ctx, scope)
		if err != nil {
			return nil, err
		}
		a.service = service
	}
	return a.service, nil
}

func (a *app) reach(ctx context.Context, scope codexsup.Scope) (codexsup.Service, error) {
	if a.URL != "" {
		return a.keep(a.dialURL(ctx, scope))
	}
	if client, err := a.keep(a.dialServe(ctx)); client != nil || err != nil {
		return client, err
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	sup, err := a.open(ctx, cfg, codexsup.Options{})
	if err != nil {
		return nil, err
	}
	a.atExit(func() error { a.drain(sup); return nil })
	return sup, nil
}

// drain keeps this process for the messages that others have queued behind its turn.
func (a *app) drain(sup *codexsup.Supervisor) {
	tell := time.AfterFunc(time.Second, func() {
		a.hint("A message that was queued behind this turn now runs in this process. Ctrl-C stops it.")
	})
	defer tell.Stop()
	_ = sup.Drain(a.ctx) // a signal ends the wait
}

func (a *app) dialURL(ctx context.Context, scopes ...codexsup.Scope) (*gateway.Client, error) {
	if a.Token == "" {
		return nil, usage("--url needs that Gateway's token; set CODEXSUP_TOKEN, or give --token")
	}
	if a.Admin {
		scopes = append(scopes, codexsup.ScopeAdmin)
	}
	stateDir, err := codexsup.DefaultStateDir()
	if err != nil {
		return nil, err
	}
	roots, err := a.roots()
	if err != nil {
		return nil, err
	}
	opts := gateway.DialOptions{URL: a.URL, Token: a.Token, Scopes: scopes, RootCAs: roots, OnStarting: a.showStarting(), OnLink: a.showLink}
	// OpenClaw's Gateway wants a device key of a client on another machine.
	if address, err := url.Parse(a.URL); err == nil && !netguard.IsLoopback(address.Hostname()) {
		opts.DeviceKeyFile = filepath.Join(stateDir, "operator-key")
	}
	return gateway.Dial(ctx, opts)
}

// roots is nil for the system's own.
func (a *app) roots() (*x509.CertPool, error) {
	if a.TLSCA == "" {
		return nil, nil
	}
	data, err := os.ReadFile(a.TLSCA)
	if err != nil {
		return nil, usage("--tls-ca: %v", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(data) {
		return nil, usage("--tls-ca: %s has no certificate in PEM form", a.TLSCA)
	}
	return roots, nil
}

// dialServe returns nil if there is no serve that would do what this process would.
func (a *app) dialServe(ctx context.Context) (*gateway.Client, error) {
	here, err := a.locations()
	if err != nil {
		return nil, err
	}
	serve, running := findBeacon(here.stateDir)
	if !running || !samePath(serve.CodexHome, here.codexHome) {
		return nil, nil
	}
	if !a.agreesWith(serve, here) {
		if _, err := a.loadConfig(); err != nil {
			return nil, err
		}
		a.passedOver.Do(func() {
			a.hint("The serve that is running has other settings than this command, which therefore runs on its own, with no nodes.")
		})
		return nil, nil
	}
	client, err := gateway.Dial(ctx, gateway.DialOptions{
		URL: serve.URL, Token: serve.Token, OnStarting: a.showStarting(), OnLink: a.showLink,
		Relocate: func() (string, string, error) {
			if now, running := findBeacon(here.stateDir); running && samePath(now.CodexHome, serve.CodexHome) && (now.Token == serve.Token || now.Settings == serve.Settings) {
				return now.URL, now.Token, nil
			}
			return "", "", codexsup.ErrUnavailable.Errorf("the serve has stopped")
		},
	})
	if err != nil {
		if now, _ := findBeacon(here.stateDir); now.Token != serve.Token {
			return nil, nil // it has just stopped
		}
	}
	return client, err
}

func (a *app) showLink(connected bool) {
	if connected {
		a.hint("The Gateway is back.")
	} else {
		a.warn("The Gateway is away; waiting for it. Ctrl-C ends this.")
	}
}

// keep holds a connection, if one was made, until the command ends.
func (a *app) keep(client *gateway.Client, err error) (*gateway.Client, error) {
	if client == nil {
		return nil, err
	}
	a.atExit(func() error {
		_ = client.Close() // the command has its answer, whatever became of the connection
		return nil
	})
	return client, nil
}

// open opens a Supervisor in this process, until the command ends.
func (a *app) open(ctx context.Context, cfg config.Config, opts codexsup.Options) (*codexsup.Supervisor, error) {
	opts.Settings = cfg.Settings
	if opts.OnStarting == nil {
		opts.OnStarting = a.showStarting()
	}
	opts.Agents = map[string]codexsup.Harness{codexsup.MainAgent: {Tools: tools.All()}}
	var err error
	if opts.Store, err = a.sharedStore(ctx, cfg); err != nil {
		return nil, err
	}
	sup, err := codexsup.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	a.atExit(sup.Close)
	return sup, nil
}

// openFollowing is open for a command that runs long enough to see the configuration edited.
func (a *app) openFollowing(ctx context.Context, opts codexsup.Options) (*codexsup.Supervisor, error) {
	here, err := a.locations()
	if err != nil {
		return nil, err
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	sup, err := a.open(ctx, cfg, opts)
	if err != nil {
		return nil, err
	}
	a.followConfig(ctx, here.config, cfg, func(next config.Config) error { return sup.Configure(next.Settings) })
	return sup, nil
}

func (a *app) showStarting() func(time.Duration) {
	const (
		text = "Waiting for Codex to start (%s). Its first index of a large home can take minutes."
		// A log gets a line only now and then.
		logEvery = 10 * time.Second
	)
	var logged atomic.Int64
	return func(waited time.Duration) {
		a.deadline.progress()
		waited = waited.Round(time.Second)
		if step := int64(waited / logEvery); !a.Status(text, waited) && logged.Swap(step) < step {
			a.hint(text, waited)
		}
	}
}
