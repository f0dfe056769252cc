package codextest

import (
	"context"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

// patience bounds every wait here. It is generous, for a heavily loaded machine.
const patience = 2 * time.Minute

// Options returns options that start this home's Codex over stdio.
func (h *Home) Options() appserver.Options {
	return appserver.Options{Command: h.Codex, Dir: h.Work, Home: h.Dir, Env: h.isolation()}
}

// Options returns options that reach the home's Codex through the proxy.
func (p *Proxy) Options() appserver.Options {
	options := p.home.Options()
	options.Connect = p.Connect
	return options
}

// Dial starts another Codex process on the home, as Codex Desktop would be one.
// It holds each thread that it loads until the connection is closed or the test ends.
func (h *Home) Dial(tb TB) *appserver.Conn {
	tb.Helper()
	options := h.Options()
	options.ClientName = "codextest"
	return Dial(tb, options)
}

// Dial opens a connection that is closed when the test ends.
func Dial(tb TB, options appserver.Options) *appserver.Conn {
	tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := appserver.Dial(ctx, options)
	if err != nil {
		tb.Fatalf("codextest: %v", err)
	}
	tb.Cleanup(func() { _ = conn.Close() })
	return conn
}
