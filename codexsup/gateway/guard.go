package gateway

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/wire"
)

// Guard refuses a request that another site's page made, that names a host the
// Gateway is not known by, or that crossed a network without TLS. It checks no
// token. [Gateway.Handler] has it built in; a host can put it before routes of
// its own.
func (g *Gateway) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var objection string
		switch remote := remoteIP(r); {
		case r.TLS == nil && remote != "" && !wire.Loopback(remote) && !g.opts.BehindTLSProxy:
			objection = "a token must not cross a network in the clear; serve with TLS, or use a tunnel that ends on loopback"
		case !g.knownAs(r):
			objection = "the Gateway is not known by this host name; add it to the allowed hosts"
		case !g.trustsOrigin(r):
			objection = "pages of this origin may not use the Gateway; add it to the allowed origins"
		default:
			next.ServeHTTP(w, r)
			return
		}
		http.Error(w, objection, http.StatusForbidden)
	})
}

// remoteIP is empty for a peer that has none, as on a Unix socket.
func remoteIP(r *http.Request) string {
	address, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return ""
	}
	return address.Addr().Unmap().String()
}

// knownAs stops DNS rebinding, which needs a name that its owner can point
// here and for which the browser checks no certificate.
func (g *Gateway) knownAs(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || wire.Loopback(host) || r.TLS != nil && host != "" && strings.EqualFold(host, r.TLS.ServerName) || containsFold(g.opts.AllowedHosts, host)
}

func (g *Gateway) trustsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	own := []string{"https://" + r.Host}
	if r.TLS == nil {
		own = append(own, "http://"+r.Host)
	}
	return origin == "" || containsFold(own, origin) || containsFold(g.opts.AllowedOrigins, origin)
}

func containsFold(list []string, want string) bool {
	return slices.ContainsFunc(list, func(entry string) bool { return strings.EqualFold(strings.TrimSuffix(entry, "/"), want) })
}
