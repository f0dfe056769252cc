package codextest_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func TestCodexReachesNoProviderButTheModel(t *testing.T) {
	var reached atomic.Bool
	elsewhere := httptest.NewUnstartedServer(http.NotFoundHandler())
	_ = elsewhere.Listener.Close()
	elsewhere.Listener = must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0"))
	elsewhere.Config.ConnState = func(net.Conn, http.ConnState) { reached.Store(true) }
	elsewhere.StartTLS()
	defer elsewhere.Close()

	home := codextest.NewHome(t)
	home.Configure("[model_providers.mock]\nbase_url = '" + elsewhere.URL + "/v1'")
	conn := home.Dial(t)
	thread := must(codextest.NewThread(t.Context(), conn))
	events := conn.Subscribe(thread)
	must(conn.StartTurn(t.Context(), nil, appserver.TurnParams{ThreadID: thread, Text: "hello"}))
	for must(events.Next(t.Context())).Method != appserver.EventError {
		continue
	}
	if reached.Load() {
		t.Error("Codex reached another server")
	}
}
