package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/netguard"
)

// entrance is where serve listens.
type entrance struct {
	net.Listener
	// url is for this machine, and nodeURL for an invite.
	url, nodeURL string
	// pinned is the certificate, if serve made it itself.
	pinned *x509.Certificate
}

// listen lets flags win over the configuration.
func (c *serveCommand) listen(cfg config.Gateway, stateDir string, shared store.Store) (e entrance, err error) {
	host, port := strings.Trim(cmp.Or(c.Bind, cfg.Bind, localIP), "[]"), cmp.Or(cfg.Port, defaultPort)
	if c.Port != nil {
		port = int(*c.Port)
	}
	if c.TLSCert != "" {
		cfg.TLS = config.TLS{Enabled: true, CertFile: c.TLSCert, KeyFile: c.TLSKey}
	}
	var certificate tls.Certificate
	secure := cfg.TLS.Enabled || !netguard.IsLoopback(host) && !c.BehindTLSProxy
	if cfg.TLS.CertFile != "" {
		if certificate, err = tls.LoadX509KeyPair(cfg.TLS.CertFile, cfg.TLS.KeyFile); err != nil {
			return e, usage("TLS needs a certificate and its key, from --tls-cert and --tls-key: %v", err)
		}
	} else if secure {
		if certificate, err = gateway.SharedCertificate(stateDir, shared); err != nil {
			return e, err
		}
		e.pinned = certificate.Leaf
	}
	if e.Listener, err = net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port))); err != nil {
		return e, codexsup.ErrUnavailable.Errorf("%v; choose another --port or --bind", err)
	}
	port = e.Addr().(*net.TCPAddr).Port
	scheme, everywhere := "ws://", net.ParseIP(host).IsUnspecified()
	if secure {
		scheme, e.Listener = "wss://", tls.NewListener(e.Listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	}
	if everywhere {
		host = "localhost"
	}
	at := func(host string) string { return scheme + net.JoinHostPort(host, strconv.Itoa(port)) }
	switch e.url = at(host); {
	case c.BehindTLSProxy && len(c.AllowHost) > 0:
		e.nodeURL, e.pinned = "wss://"+c.AllowHost[0], nil
	case secure && len(c.AllowHost) > 0:
		e.nodeURL = at(c.AllowHost[0])
	case secure && e.pinned == nil && len(certificate.Leaf.DNSNames) > 0 && !strings.HasPrefix(certificate.Leaf.DNSNames[0], "*"):
		e.nodeURL = at(certificate.Leaf.DNSNames[0])
	case secure && everywhere:
		e.nodeURL = gateway.MachineURL(port)
	default:
		e.nodeURL = e.url
	}
	return e, nil
}
