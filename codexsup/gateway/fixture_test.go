package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

// fixture is a Gateway on loopback, under a prefix, before a throwaway Codex
// home. Codex starts only if a call needs it.
type fixture struct {
	t    testing.TB
	ctx  context.Context
	home *codextest.Home
	g    *Gateway
	sup  *codexsup.Supervisor
	web  *httptest.Server
	url  string
}

type setup struct {
	Options
	timing  timing
	sup     codexsup.Options
	home    *codextest.Home
	tls     bool
	proxied func(*codextest.Proxy)
}

func newFixture(t testing.TB, changes ...func(*setup)) *fixture {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	f := &fixture{t: t, ctx: ctx, home: codextest.NewHome(t)}
	s := setup{Options: Options{StateDir: t.TempDir()}, timing: usualTiming, home: f.home}
	s.sup = codexsup.Options{CodexHome: f.home.Dir, Settings: codexsup.Settings{AppServer: codexsup.AppServer{Command: f.home.Codex}}}
	for _, change := range changes {
		change(&s)
	}
	var proxy *codextest.Proxy
	if s.proxied != nil {
		proxy = f.home.NewProxy(t)
		s.proxied(proxy)
	}
	s.sup.AppServer = func(o *appserver.Options) {
		o.Env = append(o.Env, f.home.Options().Env...)
		if proxy != nil {
			o.Connect = proxy.Connect
		}
	}
	f.g = expect.Must(open(s.Options, s.timing))(t)
	s.sup.StateDir, s.sup.Fleet = s.StateDir, f.g
	f.sup = expect.Must(codexsup.Open(ctx, s.sup))(t)
	mux := http.NewServeMux()
	mux.Handle("/under/here/", f.g.Handler(f.sup))
	f.web = httptest.NewUnstartedServer(mux)
	f.web.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	if s.tls {
		f.web.StartTLS()
	} else {
		f.web.Start()
	}
	f.url = f.web.URL + "/under/here/"
	t.Cleanup(func() {
		expect.OK(t, f.g.Close())
		f.web.Close()
		expect.OK(t, f.sup.Close())
	})
	return f
}

// refusal is the frame's own error.
func (f *fixture) refusal(err error) wire.Error {
	f.t.Helper()
	refusal, ok := errors.AsType[*wire.Error](err)
	if !ok {
		f.t.Fatalf("got %v, want a refusal", err)
	}
	return *refusal
}

func receive[T any](f *fixture, from <-chan T) T {
	f.t.Helper()
	select {
	case value := <-from:
		return value
	case <-f.ctx.Done():
		f.t.Fatal("gave up waiting")
		panic("unreachable")
	}
}

func (f *fixture) client(token string, scopes ...codexsup.Scope) *Client {
	f.t.Helper()
	c := expect.Must(Dial(f.ctx, DialOptions{URL: f.url, Token: token, Scopes: scopes}))(f.t)
	f.t.Cleanup(func() { c.Close() })
	return c
}

// rawConn speaks frames, as OpenClaw's clients and nodes do.
type rawConn struct {
	*wire.Conn
	f      *fixture
	events chan wire.Frame
	id     string
}

func (f *fixture) dialRaw(opts wire.DialOptions) (*rawConn, error) {
	r := &rawConn{f: f, events: make(chan wire.Frame, 1024)}
	if opts.Identity != nil {
		r.id = opts.Identity.ID()
	}
	opts.URL = f.url
	opts.OnEvent = func(_ *wire.Conn, event string, payload jsonx.Raw) {
		r.events <- wire.Frame{Name: event, Body: payload}
	}
	var err error
	if r.Conn, err = wire.Dial(f.ctx, opts); err == nil {
		f.t.Cleanup(func() { r.Close() })
	}
	return r, err
}

func (f *fixture) operator(scopes ...codexsup.Scope) *rawConn {
	f.t.Helper()
	return expect.Must(f.dialRaw(wire.DialOptions{Token: f.g.Token(), Scopes: scopeNames(scopes)}))(f.t)
}

func (r *rawConn) try(method, params string) (string, error) {
	var result jsonx.Raw
	err := r.Call(r.f.ctx, method, jsonx.Raw(params), &result)
	return string(result), err
}

func (r *rawConn) do(method, params string) string {
	r.f.t.Helper()
	return expect.Must(r.try(method, params))(r.f.t)
}

// next skips to the next event of that name.
func next[T any](r *rawConn, name string) T {
	r.f.t.Helper()
	for {
		if event := receive(r.f, r.events); event.Name == name {
			return decode[T](r.f.t, string(event.Body))
		}
	}
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := jsonx.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

var readCommands = []string{nodecmd.TurnsList, nodecmd.ThreadsList}

func (f *fixture) nodeOptions(name string, commands ...string) wire.DialOptions {
	return wire.DialOptions{Role: wire.RoleNode, DisplayName: name, Commands: commands, Identity: wire.NewIdentity(), Token: expect.Must(f.g.NodeToken(f.ctx))(f.t)}
}

// pair takes a node through approval, and connects it.
func (f *fixture) pair(opts wire.DialOptions) *rawConn {
	f.t.Helper()
	expect.Same(f.t, "the first refusal", f.refusal(expect.ErrOf(f.dialRaw(opts))).Details.Code, wire.PairingRequired)
	expect.Must(f.g.ApproveNode(f.ctx, opts.Identity.ID()))(f.t)
	return expect.Must(f.dialRaw(opts))(f.t)
}

func (f *fixture) node(name string) *rawConn { return f.pair(f.nodeOptions(name, readCommands...)) }

func (f *fixture) status(id string) NodeStatus {
	f.t.Helper()
	return expect.Must(f.g.findNode(f.ctx, id))(f.t)
}

// stranger is a socket that has read the challenge and said nothing.
func (f *fixture) stranger() (*websocket.Conn, wire.Challenge) {
	f.t.Helper()
	socket, _, err := websocket.Dial(f.ctx, f.url, nil) //nolint:bodyclose // the library closes it
	expect.OK(f.t, err)
	f.t.Cleanup(func() { _ = socket.CloseNow() })
	return socket, decode[wire.Challenge](f.t, string(expect.Must(wire.Read(f.ctx, socket))(f.t).Body))
}

// hungUp waits until the Gateway ends the socket.
func (f *fixture) hungUp(socket *websocket.Conn) websocket.StatusCode {
	f.t.Helper()
	for {
		if _, _, err := socket.Read(f.ctx); err != nil {
			expect.OK(f.t, f.ctx.Err())
			return websocket.CloseStatus(err)
		}
	}
}

func (f *fixture) post(token, body string) (int, string) {
	f.t.Helper()
	request := expect.Must(http.NewRequestWithContext(f.ctx, http.MethodPost, f.url, bytes.NewReader([]byte(body))))(f.t)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := f.web.Client().Do(request)
	expect.OK(f.t, err)
	defer response.Body.Close()
	return response.StatusCode, string(expect.Must(io.ReadAll(response.Body))(f.t))
}

type rpcReply struct {
	Result jsonx.Raw `json:"result"`
	Error  *rpcError `json:"error"`
}

func (f *fixture) rpc(token, method, params string) rpcReply {
	f.t.Helper()
	_, body := f.post(token, `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`)
	return decode[rpcReply](f.t, body)
}

// chat is the key of a branch of a new thread.
func (f *fixture) chat() string {
	f.t.Helper()
	return expect.Must(f.sup.Continue(f.ctx, codexsup.Ref{ThreadID: f.home.Add(codextest.Thread{}).ID}))(f.t).Key
}
