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
	"github.com/codexsup/go-sdk/internal/verify/expect"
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
	first := expect.Must(token(Options{StateDir: dir}))(t)
	expect.Same(t, "the token after a restart", expect.Must(token(Options{StateDir: dir}))(t), first)
	if other := expect.Must(token(Options{StateDir: t.TempDir()}))(t); other == first || len(other) < 40 {
		t.Fatalf("the tokens are %q and %q", first, other)
	}
	expect.Same(t, "a given token", expect.Must(token(Options{StateDir: dir, Token: "mine"}))(t), "mine")

	path := filepath.Join(dir, "gateway-token")
	expect.Same(t, "the write", os.WriteFile(path, []byte("\uFEFFedited\r\n\r\n"), 0o600), nil)
	expect.Same(t, "a token that was edited", expect.Must(token(Options{StateDir: dir}))(t), "edited")
	expect.Same(t, "the write", os.WriteFile(path, []byte("\n"), 0o600), nil)
	if _, err := token(Options{StateDir: dir}); err == nil {
		t.Fatal("an empty token was accepted")
	}
}

func TestBadTokensAreRefused(t *testing.T) {
	f := newFixture(t)
	nodeToken := expect.Must(f.g.NodeToken(f.ctx))(t)
	for token, code := range map[string]string{
		"": wire.TokenMissing, "wrong": wire.TokenMismatch, f.g.Token()[1:]: wire.TokenMismatch,
		hashToken(f.g.Token()): wire.TokenMismatch, nodeToken: wire.ScopeMismatch,
	} {
		expect.Same(t, "the refusal", f.refusal(expect.ErrOf(f.dialRaw(wire.DialOptions{Token: token}))).Details.Code, code)
		expect.Refused(t, expect.ErrOf(Dial(f.ctx, DialOptions{URL: f.url, Token: token})), codexsup.ErrForbidden)
		status, _ := f.post(token, `{"jsonrpc":"2.0","id":1,"method":"health"}`)
		expect.Same(t, "the status", status, http.StatusUnauthorized)
		if _, ok := f.g.Caller(token); ok {
			t.Errorf("%q has rights", token)
		}
	}
	expect.Refused(t, expect.ErrOf(f.g.IssueToken("operator.everything")), codexsup.ErrInvalidArgument)
}

func TestSecretsStayOutOfFilesAndLogs(t *testing.T) {
	var log bytes.Buffer
	f := newFixture(t, func(s *setup) {
		s.Token, s.Logger = "the-owners-secret", slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	issued, opts := expect.Must(f.g.IssueToken(codexsup.ScopeRead))(t), f.nodeOptions("box", readCommands...)
	node := f.pair(opts)
	expect.Refused(t, expect.ErrOf(f.client(issued).NodeToken(f.ctx)), codexsup.ErrForbidden)
	f.refusal(expect.ErrOf(f.dialRaw(wire.DialOptions{Token: "a-mistyped-secret"})))
	expect.OK(t, f.g.Close())

	kept := log.String()
	expect.OK(t, filepath.WalkDir(f.g.opts.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "pairings") {
			kept += string(expect.Must(os.ReadFile(path))(t))
			if mode := expect.Must(entry.Info())(t).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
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
	key, token := f.chat(), expect.Must(f.g.IssueToken(codexsup.ScopeWrite))(t)
	revoked := proxy.Add(codextest.Rule{Method: "thread/fork", BeforeReply: func(codextest.Call) { _ = f.g.RevokeToken(token) }})
	r := expect.Must(f.dialRaw(wire.DialOptions{Token: token, Scopes: scopeNames(allScopes)}))(t)
	// This method outlives its connection, so only the fence can stop it.
	if _, err := r.try("chat.send", `{"sessionKey":"`+key+`","message":"hi"}`); err == nil {
		t.Fatal("the send went through")
	}
	receive(f, revoked)
	receive(f, r.Done())
	expect.Refused(t, expect.ErrOf(Dial(f.ctx, DialOptions{URL: f.url, Token: token})), codexsup.ErrForbidden)
	expect.Refused(t, f.g.RevokeToken(token), codexsup.ErrNotFound)
	expect.Eventually(t, "the send has ended", func() bool { return !expect.Must(f.sup.Chats(f.ctx))(t)[0].Busy })
	expect.Same(t, "the writes after the revocation", len(proxy.Calls("thread/start", "turn/start")), 0)
}

func TestHostsOwnTokens(t *testing.T) {
	authority, signOut := context.WithCancel(t.Context())
	defer signOut()
	f := newFixture(t, func(s *setup) {
		s.Authenticate = func(token string) (codexsup.Caller, bool) {
			return codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeRead}, Authority: authority}, token == "guest"
		}
	})
	r := expect.Must(f.dialRaw(wire.DialOptions{Token: "guest", Scopes: scopeNames(allScopes)}))(t)
	expect.Same(t, "the scopes", r.Hello.Auth.Scopes, []string{"operator.read"})
	caller, _ := f.g.Caller("guest")
	expect.Must(f.sup.As(caller).Chats(f.ctx))(t)
	f.refusal(expect.ErrOf(f.dialRaw(wire.DialOptions{Token: "stranger"})))
	signOut()
	receive(f, r.Done())
	f.refusal(expect.ErrOf(f.dialRaw(wire.DialOptions{Token: "guest"})))
}

func TestDamagedPairingsFileIsRefusedAndKept(t *testing.T) {
	f := newFixture(t)
	token := expect.Must(f.g.IssueToken(codexsup.ScopeRead))(t)
	expect.OK(t, os.WriteFile(f.g.keeper.(*registryFile).path, []byte("{"), 0o600))
	expect.Refused(t, expect.ErrOf(Open(f.g.opts)), codexsup.ErrUnavailable)
	expect.Refused(t, expect.ErrOf(Dial(f.ctx, DialOptions{URL: f.url, Token: token})), codexsup.ErrUnavailable)
	if failed := expect.Refused(t, expect.ErrOf(f.client(f.g.Token()).NodeToken(f.ctx)), codexsup.ErrUnavailable); strings.Contains(failed.Error(), f.g.opts.StateDir) {
		t.Errorf("a path left the process: %v", failed)
	}
	expect.Same(t, "the file", string(expect.Must(os.ReadFile(f.g.keeper.(*registryFile).path))(t)), "{")
}
