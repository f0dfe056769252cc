package gateway

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestHealthNeedsNoTokenAndMetricsDo(t *testing.T) {
	var log bytes.Buffer
	f := newFixture(t, func(s *setup) { s.Logger = slog.New(slog.NewJSONHandler(&log, nil)) })
	get := func(path, token string) (int, string) {
		request, reply := httptest.NewRequest(http.MethodGet, f.url+path, nil), httptest.NewRecorder()
		request.RemoteAddr = "127.0.0.1:1"
		request.Header.Set("Authorization", "Bearer "+token)
		f.web.Config.Handler.ServeHTTP(reply, request)
		return reply.Code, reply.Body.String()
	}
	status := func(code int, _ string) int { return code }
	reader, pairer := expect.Must(f.g.IssueToken(codexsup.ScopeRead))(t), expect.Must(f.g.IssueToken(codexsup.ScopePairing))(t)
	f.node("box")
	key := expect.Must(f.client(f.g.Token()).NewChat(f.ctx, codexsup.ChatOptions{Title: "private words"}))(t).Key
	expect.Refused(t, expect.ErrOf(f.client(reader).Send(f.ctx, key, codexsup.Input{Text: "private words"})), codexsup.ErrForbidden)

	expect.Same(t, "the statuses", []int{status(get("healthz", "")), status(get("metrics", "")), status(get("metrics", pairer))}, []int{200, 401, 403})
	_, metrics := get("metrics", reader)
	for _, line := range []string{
		`codexsup_calls_total{method="codexsup.send",outcome="forbidden"} 1`, `codexsup_nodes{state="connected"} 1`, `codexsup_chats 1`,
		`codexsup_connections_refused_total{code="PAIRING_REQUIRED"} 1`, `# TYPE codexsup_chats gauge`,
	} {
		expect.Same(t, "whether the metrics have "+line, strings.Contains(metrics, line+"\n"), true)
	}
	expect.OK(t, os.WriteFile(f.g.keeper.(*registryFile).path, []byte("{"), 0o600))
	expect.Same(t, "the health with damaged pairings", status(get("healthz", "")), http.StatusServiceUnavailable)

	expect.OK(t, f.g.Close())
	for text, want := range map[string]bool{
		`"method":"codexsup.send","outcome":"forbidden","who":"token:` + tokenID(hashToken(reader)) + `","from":"127.0.0.1","sessionKey":"` + key: true,
		`"method":"codexsup.newChat","outcome":"ok","who":"owner"`:                                                                                true, "a node was approved": true, "private words": false,
	} {
		expect.Same(t, "whether the log has "+text, strings.Contains(log.String(), text), want)
	}
}
