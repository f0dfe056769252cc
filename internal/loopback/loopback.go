// Package loopback decides where a secret may go without TLS.
package loopback

import (
	"net/netip"
	"strings"
)

// Is reports whether a host's name or address can only mean this machine.
func Is(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.Unmap().IsLoopback() || strings.EqualFold(host, "localhost")
}
