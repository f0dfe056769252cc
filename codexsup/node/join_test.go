package node_test

import (
	"crypto/tls"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
)

func TestANodeJoinsWithOneCodeAndTrustsOnlyItsCertificate(t *testing.T) {
	dir := t.TempDir()
	own := expect.Must(gateway.SharedCertificate(dir, nil))(t)
	g := expect.Must(gateway.Open(gateway.Options{StateDir: dir, Pinned: own.Leaf}))(t)
	handler := g.Handler(fleettest.NewMachine(t, g).Sup)
	serve := func(certificate tls.Certificate) string {
		server := httptest.NewUnstartedServer(handler)
		server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate}}, slog.NewLogLogger(slog.DiscardHandler, 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		return server.URL
	}
	defer g.Close()
	// A new certificate has the old key.
	expect.OK(t, os.Remove(filepath.Join(dir, "gateway-cert.pem")))
	right, wrong := serve(expect.Must(gateway.SharedCertificate(dir, nil))(t)), serve(expect.Must(gateway.SharedCertificate(t.TempDir(), nil))(t))
	code := expect.Must(g.Invite(t.Context(), gateway.InviteOptions{URL: wrong + "," + right}))(t).Code

	m := fleettest.NewMachine(t, nil)
	refused := func(m fleettest.Machine, opts node.Options, want *codexsup.Error) {
		t.Helper()
		wait, _ := m.RunNode(t, opts)
		expect.Refused(t, wait(), want)
	}
	refused(m, node.Options{}, codexsup.ErrInvalidArgument)
	refused(m, node.Options{Code: code[:len(code)-1]}, codexsup.ErrInvalidArgument)
	refused(m, node.Options{Code: code, URL: wrong}, codexsup.ErrForbidden)
	expect.Same(t, "the open invites", len(expect.Must(g.ListTokens(t.Context()))(t)), 1)

	for _, opts := range []node.Options{{Code: code, Name: "build-server"}, {}, {Code: code}, {URL: right}} {
		statuses := make(chan node.Status, 100)
		opts.OnStatus = func(s node.Status) { statuses <- s }
		_, stop := m.RunNode(t, opts)
		status := <-statuses
		expect.Same(t, "the first state", status.State, node.Connected)
		expect.Same(t, "the commands that can be invoked", g.Nodes()[0].Commands, status.Commands)
		expect.Same(t, "the name", g.Nodes()[0].Label, "build-server")
		expect.OK(t, stop())
	}
	refused(fleettest.NewMachine(t, nil), node.Options{Code: code}, codexsup.ErrForbidden)
}
