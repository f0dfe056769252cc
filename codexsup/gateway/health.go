package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/codexsup/store"

	"github.com/codexsup/go-sdk/codexsup"
)

type healthResult struct {
	done
	Time int64 `json:"ts"`
}

var health = reading("health", func(context.Context, *call, none) (healthResult, error) {
	return healthResult{done{true}, time.Now().UnixMilli()}, nil
}, codexsup.ScopeRead).leniently()

// serveHealth needs no token, and so leaves the reason to the log.
func (s *server) serveHealth(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	ctx, cancel := context.WithTimeout(r.Context(), s.timing.silence)
	defer cancel()
	if err := errors.Join(s.refresh(), adapter.Of(s.owner).Store.Read(ctx, func(store.Reader) error { return nil })); err != nil {
		s.opts.Logger.Warn("the health check failed", "error", err)
		http.Error(w, "unavailable", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n") // there is nobody left to tell
}
