// Package netguard decides where a secret may go without TLS, and refuses a
// request that another site's page made, that names a host the server is not
// known by, or that crossed a network in the clear.
package netguard

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Policy widens the guard. The zero value admits the server's own pages, under
// localhost, an IP address or the name of a TLS connection.
type Policy struct {
	Hosts, Origins []string
	BehindTLSProxy bool
}

// Guard puts the checks before next. It checks no token.
func (p Policy) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var objection string
		switch remote := RemoteIP(r); {
		case r.TLS == nil && remote != "" && !IsLoopback(remote) && !p.BehindTLSProxy:
			objection = "a token must not cross a network in the clear; serve with TLS, or use a tunnel that ends on loopback"
		case !p.knownAs(r):
			objection = "the Gateway is not known by this host name; add it to the allowed hosts"
		case !p.trustsOrigin(r):
			objection = "pages of this origin may not use the Gateway; add it to the allowed origins"
		default:
			next.ServeHTTP(w, r)
			return
		}
		http.Error(w, objection, http.StatusForbidden)
	})
}

// RemoteIP is empty for a peer that has none, as on a Unix socket.
func RemoteIP(r *http.Request) string {
	address, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return ""
	}
	return address.Addr().Unmap().String()
}

// knownAs stops DNS rebinding, which needs a name that its owner can point
// here and for which the browser checks no certificate.
func (p Policy) knownAs(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || IsLoopback(host) || r.TLS != nil && host != "" && strings.EqualFold(host, r.TLS.ServerName) || containsFold(p.Hosts, host)
}

func (p Policy) trustsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	own := []string{"https://" + r.Host}
	if r.TLS == nil {
		own = append(own, "http://"+r.Host)
	}
	return origin == "" || containsFold(own, origin) || containsFold(p.Origins, origin)
}

func containsFold(list []string, want string) bool {
	return slices.ContainsFunc(list, func(entry string) bool { return strings.EqualFold(strings.TrimSuffix(entry, "/"), want) })
}
