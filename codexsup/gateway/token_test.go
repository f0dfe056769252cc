package gateway

import (
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/wire"
)

func TestOwnerTokenIsGeneratedAndKept(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	token := func(opts Options) (string, error) {
		g, err := Open(opts)
		if err != nil {
			return "", err
		}
		return g.Token(), g.Close()
	}
	first := must(token(Options{StateDir: dir}))(t)
	same(t, "the token after a restart", must(token(Options{StateDir: dir}))(t), first)
	if other := must(token(Options{StateDir: t.TempDir()}))(t); other == first || len(other) < 40 {
		t.Fatalf("the tokens are %q and %q", first, other)
	}
	same(t, "a given token", must(token(Options{StateDir: dir, Token: "mine"}))(t), "mine")

	path := filepath.Join(dir, "gateway-token")
	same(t, "the write", os.WriteFile(path, []byte("\uFEFFedited\r\n\r\n"), 0o600), nil)
	same(t, "a token that was edited", must(token(Options{StateDir: dir}))(t), "edited")
	same(t, "the write", os.WriteFile(path, []byte("\n"), 0o600), nil)
	if _, err := token(Options{StateDir: dir}); err == nil {
		t.Fatal("an empty token was accepted")
	}
}

func TestBadTokensAreRefused(t *testing.T) {
	f := newFixture(t)
	nodeToken := must(f.g.NodeToken(f.ctx))(t)
	for token, code := range map[string]string{
		"": wire.TokenMissing, "wrong": wire.TokenMismatch, f.g.Token()[1:]: wire.TokenMismatch,
		hashToken(f.g.Token()): wire.TokenMismatch, nodeToken: wire.ScopeMismatch,
	} {
		same(t, "the refusal", f.refusal(errOf(f.dialRaw(wire.DialOptions{Token: token}))).Details.Code, code)
		f.refused(errOf(Dial(f.ctx, DialOptions{URL: f.url, Token: token})), codexsup.ErrForbidden)
		status, _ := f.post(token, `{"jsonrpc":"2.0","id":1,"method":"health"}`)
		same(t, "the status", status, http.StatusUnauthorized)
		if _, ok := f.g.Caller(token); ok {
			t.Errorf("%q has rights", token)
		}
	}
	f.refused(errOf(f.g.IssueToken("operator.everything")), codexsup.ErrInvalidArgument)
}

func TestSecretsStayOutOfFilesAndLogs(t *testing.T) {
	var log bytes.Buffer
	f := newFixture(t, func(s *setup) {
		s.Token, s.Logger = "the-owners-secret", slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	issued, opts := must(f.g.IssueToken(codexsup.ScopeRead))(t), f.nodeOptions("box", readCommands...)
	node := f.pair(opts)
	f.refused(errOf(f.client(issued).NodeToken(f.ctx)), codexsup.ErrForbidden)
	f.refusal(errOf(f.dialRaw(wire.DialOptions{Token: "a-mistyped-secret"})))
	f.ok(f.g.Close())

	kept := log.String()
	f.ok(filepath.WalkDir(f.g.opts.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "pairings") {
			kept += string(must(os.ReadFile(path))(t))
			if mode := must(entry.Info())(t).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
				t.Errorf("%s has mode %v", entry.Name(), mode)
			}
		}
		return err
	}))
	if !strings.Contains(kept, hashToken(issued)) || !strings.Contains(kept, "a node connected") {
		t.Fatalf("the file or the log is missing from:\n%s", kept)
	}
	for _, secret := range []string{"the-owners-secret", "a-mistyped-secret", issued, opts.Token, node.Hello.Auth.DeviceToken} {
		if strings.Contains(kept, secret) {
			t.Errorf("%q is in:\n%s", secret, kept)
		}
	}
}

func TestRevokedTokenCutsItsConnectionAndFencesItsWrite(t *testing.T) {
	t.Parallel()
	var proxy *codextest.Proxy
	f := newFixture(t, func(s *setup) { s.proxied = func(p *codextest.Proxy) { proxy = p } })
	key, token := f.chat(), must(f.g.IssueToken(codexsup.ScopeWrite))(t)
	revoked := proxy.Add(codextest.Rule{Method: "thread/fork", BeforeReply: func(codextest.Call) { _ = f.g.RevokeToken(token) }})
	r := must(f.dialRaw(wire.DialOptions{Token: token, Scopes: scopeNames(allScopes)}))(t)
	// This method outlives its connection, so only the fence can stop it.
	if _, err := r.try("chat.send", `{"sessionKey":"`+key+`","message":"hi"}`); err == nil {
		t.Fatal("the send went through")
	}
	receive(f, revoked)
	receive(f, r.Done())
	f.refused(errOf(Dial(f.ctx, DialOptions{URL: f.url, Token: token})), codexsup.ErrForbidden)
	f.refused(f.g.RevokeToken(token), codexsup.ErrNotFound)
	f.eventually("the send has ended", func() bool { return !must(f.sup.Chats(f.ctx))(t)[0].Busy })
	same(t, "the writes after the revocation", len(proxy.Calls("thread/start", "turn/start")), 0)
}

func TestHostsOwnTokens(t *testing.T) {
	authority, signOut := context.WithCancel(t.Context())
	defer signOut()
	f := newFixture(t, func(s *setup) {
		s.Authenticate = func(token string) (codexsup.Caller, bool) {
			return codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeRead}, Authority: authority}, token == "guest"
		}
	})
	r := must(f.dialRaw(wire.DialOptions{Token: "guest", Scopes: scopeNames(allScopes)}))(t)
	same(t, "the scopes", r.Hello.Auth.Scopes, []string{"operator.read"})
	caller, _ := f.g.Caller("guest")
	must(f.sup.As(caller).Chats(f.ctx))(t)
	f.refusal(errOf(f.dialRaw(wire.DialOptions{Token: "stranger"})))
	signOut()
	receive(f, r.Done())
	f.refusal(errOf(f.dialRaw(wire.DialOptions{Token: "guest"})))
}

func TestDamagedPairingsFileIsRefusedAndKept(t *testing.T) {
	f := newFixture(t)
	token := must(f.g.IssueToken(codexsup.ScopeRead))(t)
	f.ok(os.WriteFile(f.g.file.path, []byte("{"), 0o600))
	f.refused(errOf(Open(f.g.opts)), codexsup.ErrUnavailable)
	f.refused(errOf(Dial(f.ctx, DialOptions{URL: f.url, Token: token})), codexsup.ErrForbidden)
	if failed := f.refused(errOf(f.client(f.g.Token()).NodeToken(f.ctx)), codexsup.ErrUnavailable); strings.Contains(failed.Error(), f.g.opts.StateDir) {
		t.Errorf("a path left the process: %v", failed)
	}
	same(t, "the file", string(must(os.ReadFile(f.g.file.path))(t)), "{")
}
