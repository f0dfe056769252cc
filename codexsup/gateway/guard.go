package gateway

import (
	"net/http"

	"github.com/codexsup/go-sdk/internal/netguard"
)

// Guard refuses a request that another site's page made, that names a host the
// Gateway is not known by, or that crossed a network without TLS. It checks no
// token. [Gateway.Handler] has it built in; a host can put it before routes of
// its own.
func (g *Gateway) Guard(next http.Handler) http.Handler {
	return netguard.Policy{Hosts: g.opts.AllowedHosts, Origins: g.opts.AllowedOrigins, BehindTLSProxy: g.opts.BehindTLSProxy}.Guard(next)
}
