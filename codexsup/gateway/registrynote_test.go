package gateway

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/memstore"
	"github.com/codexsup/go-sdk/internal/wire"
)

func TestGatewaysOnOneStoreSharePairingsTokensAndTheirKey(t *testing.T) {
	alone, shared := newFixture(t), memstore.New()
	opts := alone.nodeOptions("box", readCommands...)
	opts.Token, opts.DeviceToken = "", alone.pair(opts).Hello.Auth.DeviceToken
	dir := alone.g.opts.StateDir
	pin := wire.Pin(expect.Must(SharedCertificate(dir, nil))(t).Leaf)
	expect.OK(t, alone.g.Close())

	open := func(dir string) *fixture {
		expect.Same(t, "the pin", wire.Pin(expect.Must(SharedCertificate(dir, shared))(t).Leaf), pin)
		return newFixture(t, func(s *setup) { s.StateDir, s.Store = dir, shared })
	}
	other := t.TempDir()
	expect.Must(SharedCertificate(other, nil))(t)
	first, second := open(dir), open(other)
	expect.Must(second.dialRaw(opts))(t)
	second.client(first.g.Token())
	second.client(expect.Must(first.g.IssueToken(codexsup.ScopeRead))(t))
	expect.OK(t, first.g.RevokeNode(t.Context(), "box"))
	expect.Same(t, "the revoked node's try", second.refusedCode(opts), wire.DeviceTokenMismatch)

	expect.OK(t, os.Remove(filepath.Join(dir, "gateway-token")))
	second.client(open(dir).g.Token())
	expect.Refused(t, expect.ErrOf(Dial(t.Context(), DialOptions{URL: second.url, Token: first.g.Token()})), codexsup.ErrForbidden)
}
