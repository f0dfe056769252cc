package gateway

import (
	"net/http"
	"path"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

// server is a Gateway in front of one Supervisor.
type server struct {
	*Gateway
	// owner is used only through As.
	owner     *codexsup.Supervisor
	narration *narration
}

// Handler serves sup on every path that reaches it, so it can be mounted under
// any prefix. A WebSocket gets OpenClaw's protocol. A POST is JSON-RPC 2.0,
// with the token in an "Authorization: Bearer" header. A GET of a path that ends
// in /healthz says whether the Gateway can serve, and one in /metrics takes that
// header and gives Prometheus its figures.
//
// The [http.Server] should have a ReadHeaderTimeout. The rest is bounded here.
func (g *Gateway) Handler(sup *codexsup.Supervisor) http.Handler {
	return g.Guard(&server{Gateway: g, owner: sup, narration: newNarration()})
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.enter() {
		http.Error(w, "the Gateway is closed", http.StatusServiceUnavailable)
		return
	}
	defer s.work.Done()
	switch {
	case r.Method == http.MethodPost:
		s.serveJSONRPC(w, r)
	case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		s.serveSocket(w, r)
	case r.Method == http.MethodGet && path.Base(r.URL.Path) == "metrics":
		s.serveMetrics(w, r)
	case path.Base(r.URL.Path) == "healthz":
		s.serveHealth(w, r)
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "this is a codexsup Gateway; open a WebSocket, or POST JSON-RPC 2.0", http.StatusMethodNotAllowed)
	}
}
