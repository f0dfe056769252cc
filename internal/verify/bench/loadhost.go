package main

import (
	"context"
	"strings"
	"syscall"

	"github.com/codexsup/go-sdk/codexsup/gateway"
)

// host is the load test's serve, seen from outside.
type host struct{ served }

func (h *host) dial(ctx context.Context) (*gateway.Client, error) {
	return gateway.Dial(ctx, gateway.DialOptions{URL: h.URL, Token: h.token})
}

// codexChildren leaves out the shells that watch them.
func (h *host) codexChildren() (codex []process) {
	for _, child := range h.process().children() {
		if strings.HasPrefix(child.status("Name"), "codex") {
			codex = append(codex, child)
		}
	}
	return codex
}

// dumpGoroutines ends the server so that its log, which stop then shows, has their stacks.
func (h *host) dumpGoroutines() {
	if h.cmd.Process.Signal(syscall.SIGQUIT) == nil {
		h.ExitsWithin(patience)
	}
}
