package fuzz_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/wire"
)

// FuzzGatewayFrame checks that a frame which is read can be written, and reads
// the same again.
func FuzzGatewayFrame(f *testing.F) {
	f.Fuzz(func(t *testing.T, data []byte) {
		frame, err := wire.Parse(data)
		if err != nil || !json.Valid(data) || !utf8.Valid(data) {
			return
		}
		var body any
		if frame.Body != nil {
			body = frame.Body
		}
		var written []byte
		switch {
		case frame.Type == wire.TypeRequest:
			written, err = wire.Request(frame.ID, frame.Name, body)
		case frame.Type == wire.TypeEvent:
			frame.ID = ""
			written, err = wire.Event(frame.Name, body)
		case frame.Error != nil:
			frame.Name = ""
			written, err = wire.Refusal(frame.ID, frame.Error)
		default:
			frame.Name = ""
			written, err = wire.Reply(frame.ID, body)
		}
		if err != nil {
			t.Fatal(err)
		}
		again, err := wire.Parse(written)
		if err != nil || again.Type != frame.Type || again.ID != frame.ID || again.Name != frame.Name || (again.Error == nil) != (frame.Error == nil) {
			t.Fatalf("%+v was written as %s, and read as %+v, %v", frame, written, again, err)
		}
	})
}

// FuzzGatewayDeviceProof checks that no handshake passes for a key whose holder
// did not sign it.
func FuzzGatewayDeviceProof(f *testing.F) {
	now := time.UnixMilli(1800000000000)
	var honest wire.Connect
	wire.NewIdentity().Sign(&honest, wire.Challenge{Nonce: "N", Time: now.UnixMilli()})
	f.Fuzz(func(t *testing.T, params []byte) {
		var c wire.Connect
		if jsonx.Unmarshal(params, &c) != nil || c.Device == nil {
			return
		}
		_ = c.Verify("N", now) // it must not panic on the input's own key
		c.Device.ID, c.Device.PublicKey = honest.Device.ID, honest.Device.PublicKey
		if c.Verify("N", now) == nil {
			t.Fatalf("%s passed", params)
		}
	})
}

// fuzzedGateway has no Codex, and a token that can only read.
func fuzzedGateway(f *testing.F) (handler http.Handler, token string) {
	dir := f.TempDir()
	g, err := gateway.Open(gateway.Options{StateDir: dir})
	if err != nil {
		f.Fatal(err)
	}
	settings := codexsup.Settings{AppServer: codexsup.AppServer{Command: filepath.Join(dir, "none")}}
	sup, err := codexsup.Open(f.Context(), codexsup.Options{StateDir: dir, CodexHome: dir, Fleet: g, Settings: settings})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() {
		g.Close()
		sup.Close()
	})
	if token, err = g.IssueToken(codexsup.ScopeRead); err != nil {
		f.Fatal(err)
	}
	return g.Handler(sup), token
}

// FuzzGatewayHandshake checks that nothing gets in without the token.
func FuzzGatewayHandshake(f *testing.F) {
	handler, _ := fuzzedGateway(f)
	web := httptest.NewServer(handler)
	f.Cleanup(web.Close)
	f.Fuzz(func(t *testing.T, first []byte) {
		socket, _, err := websocket.Dial(t.Context(), web.URL, nil) //nolint:bodyclose // the library closes it
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = socket.CloseNow() }()
		for err = socket.Write(t.Context(), websocket.MessageText, first); err == nil; {
			var frame wire.Frame
			if frame, err = wire.Read(t.Context(), socket); frame.Type == wire.TypeReply && frame.Error == nil {
				t.Fatalf("%s got in", first)
			}
		}
	})
}

// FuzzGatewayPost checks that any body gets JSON or nothing, and that no method
// panics on it.
func FuzzGatewayPost(f *testing.F) {
	handler, token := fuzzedGateway(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		request := httptest.NewRequest(http.MethodPost, "http://localhost/", bytes.NewReader(body))
		request.RemoteAddr = "127.0.0.1:1"
		request.Header.Set("Authorization", "Bearer "+token)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		reply := response.Body.Bytes()
		if response.Code != http.StatusNoContent && !json.Valid(reply) || bytes.Contains(reply, []byte(`"data":{"code":"uncertain"`)) {
			t.Fatalf("%s gave %d %s", body, response.Code, reply)
		}
	})
}
