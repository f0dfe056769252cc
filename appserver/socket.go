package appserver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/internal/netguard"
)

// socket presents a WebSocket as JSON lines, one message a line.
type socket struct {
	ws      *websocket.Conn
	message io.Reader
}

func dialUnix(ctx context.Context, o Options) (io.ReadWriteCloser, error) {
	path := cmp.Or(strings.TrimPrefix(o.URL, "unix://"), ControlSocket(o.codexHome()))
	// Codex links a long path to a short one, which alone fits a socket address.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return upgrade(ctx, o, "ws://localhost/", &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		},
	})
}

func dialWebSocket(ctx context.Context, o Options) (io.ReadWriteCloser, error) {
	address, err := url.Parse(o.URL)
	if err != nil || address.Host == "" || address.Scheme != "ws" && address.Scheme != "wss" {
		return nil, errors.New("the App Server's URL must look like ws://127.0.0.1:PORT or wss://HOST")
	}
	secret := o.AuthToken != "" || len(o.Header) > 0 || address.User != nil
	if secret && address.Scheme == "ws" && !netguard.IsLoopback(address.Hostname()) {
		return nil, fmt.Errorf("refusing to send credentials to %s unencrypted; use wss:// or a tunnel to loopback", address.Host)
	}
	return upgrade(ctx, o, o.URL, &http.Transport{Proxy: http.ProxyFromEnvironment})
}

func upgrade(ctx context.Context, o Options, address string, transport *http.Transport) (io.ReadWriteCloser, error) {
	defer transport.CloseIdleConnections()
	header := http.Header{}
	maps.Copy(header, o.Header)
	if o.AuthToken != "" {
		header.Set("Authorization", "Bearer "+o.AuthToken)
	}
	client := &http.Client{
		Transport: transport,
		// A redirect could carry the token somewhere that was never checked.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	ws, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: client, HTTPHeader: header}) //nolint:bodyclose // Dial closes it
	if response != nil && response.StatusCode == http.StatusUnauthorized {
		return nil, errors.New("the App Server refused the connection (401); check the auth token")
	}
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // the URL may hold a secret
		}
		return nil, fmt.Errorf("cannot reach the App Server: %w; start it with `codex app-server --listen`, or use the stdio transport", err)
	}
	ws.SetReadLimit(-1) // the frame bound skips a message, where this limit would end the connection
	return &socket{ws: ws}, nil
}

func (s *socket) Read(p []byte) (n int, err error) {
	if s.message == nil {
		_, message, err := s.ws.Reader(context.Background())
		if err != nil {
			return 0, err
		}
		s.message = io.MultiReader(message, strings.NewReader("\n"))
	}
	if n, err = s.message.Read(p); err == io.EOF {
		s.message, err = nil, nil
	}
	return n, err
}

// Write counts a failed message as written, since any part of it may have left.
func (s *socket) Write(line []byte) (int, error) {
	return len(line), s.ws.Write(context.Background(), websocket.MessageText, bytes.TrimSuffix(line, []byte("\n")))
}

func (s *socket) Close() error { return s.ws.CloseNow() }
