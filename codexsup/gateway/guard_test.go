package gateway

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestGuard(t *testing.T) {
	const near, far = "127.0.0.1:5", "192.0.2.1:5"
	for _, c := range []struct {
		what, host, origin, from, tlsName string
		proxied, want                     bool
	}{
		{what: "loopback", host: "127.0.0.1:1", from: near, want: true},
		{what: "IPv6", host: "[::1]:1", from: "[::1]:5", want: true},
		{what: "a Unix socket", host: "localhost", from: "@", want: true},
		{what: "its own page", host: "localhost:1", origin: "http://localhost:1", from: near, want: true},
		{what: "an allowed host", host: "Box.test:1", from: near, want: true},
		{what: "an allowed origin", host: "localhost:1", origin: "https://app.test", from: near, want: true},
		{what: "its TLS name", host: "named.test", tlsName: "named.test", from: far, want: true},
		{what: "a proxy that ended TLS", host: "box.test", from: far, proxied: true, want: true},
		{what: "another site's page", host: "localhost:1", origin: "https://other.test", from: near},
		{what: "another port's page", host: "localhost:1", origin: "http://localhost:2", from: near},
		{what: "a sandboxed page", host: "localhost:1", origin: "null", from: near},
		{what: "a rebound name", host: "other.test:1", origin: "http://other.test:1", from: near},
		{what: "a name that only starts well", host: "localhost.other.test", from: near},
		{what: "no name", from: near},
		{what: "another name under TLS", host: "other.test", tlsName: "named.test", from: far},
		{what: "a plain page under TLS", host: "named.test", origin: "http://named.test", tlsName: "named.test", from: far},
		{what: "a network without TLS", host: "box.test", from: far},
	} {
		g := &Gateway{opts: Options{AllowedHosts: []string{"box.test"}, AllowedOrigins: []string{"https://app.test/"}, BehindTLSProxy: c.proxied}}
		request := &http.Request{Host: c.host, RemoteAddr: c.from, Header: http.Header{"Origin": {c.origin}}}
		if c.tlsName != "" {
			request.TLS = &tls.ConnectionState{ServerName: c.tlsName}
		}
		passed := false
		g.Guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { passed = true })).ServeHTTP(httptest.NewRecorder(), request)
		expect.Same(t, c.what, passed, c.want)
	}
}

func TestHandlerIsGuarded(t *testing.T) {
	f := newFixture(t)
	for _, opts := range []websocket.DialOptions{{HTTPHeader: http.Header{"Origin": {"https://other.test"}}}, {Host: "other.test"}} {
		_, response, _ := websocket.Dial(f.ctx, f.url, &opts) //nolint:bodyclose // the library closes it
		expect.Same(t, "the status", response.StatusCode, http.StatusForbidden)
	}
}

func TestTLS(t *testing.T) {
	f := newFixture(t, func(s *setup) { s.tls = true })
	opts := DialOptions{URL: strings.Replace(f.url, "https", "wss", 1), Token: f.g.Token(), RootCAs: x509.NewCertPool()}
	if failed := expect.Refused(t, expect.ErrOf(Dial(f.ctx, opts)), codexsup.ErrUnavailable); !strings.Contains(failed.Message, "certificate") {
		t.Errorf("an unknown certificate gave %v", failed)
	}
	opts.RootCAs.AddCert(f.web.Certificate())
	c := expect.Must(Dial(f.ctx, opts))(t)
	defer c.Close()
	expect.Must(c.Chats(f.ctx))(t)
	expect.Same(t, "a POST's result", string(f.rpc(f.g.Token(), "codexsup.chats", "{}").Result), `{"chats":[]}`)
}
