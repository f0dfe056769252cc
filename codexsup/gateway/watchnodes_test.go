package gateway

import (
	"iter"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/wire"
)

func TestASilentNodeIsNotConnected(t *testing.T) {
	f := newFixture(t, func(s *setup) {
		s.timing.probe, s.timing.silence, s.timing.pong = 500*time.Millisecond, 20*time.Millisecond, time.Hour
	})
	opts := f.nodeOptions("box", readCommands...)
	f.pair(opts).Close()
	next, stop := iter.Pull2(f.client(f.g.Token()).WatchNodes(f.ctx))
	defer stop()
	await := func(link string) NodeStatus {
		for {
			nodes, err, _ := next()
			expect.OK(t, err)
			if nodes[0].Link() == link {
				return nodes[0]
			}
		}
	}
	await("offline")

	// A connection answers no ping while its OnEvent runs.
	thaw := make(chan struct{})
	opts.URL, opts.OnEvent = f.url, func(*wire.Conn, string, jsonx.Raw) { <-thaw }
	defer expect.Must(wire.Dial(f.ctx, opts))(t).Close()
	await("connected")
	f.g.change(func() { expect.OK(t, f.g.links[opts.Identity.ID()].postEvent("freeze", none{})) })
	silent := await("silent")
	expect.Same(t, "whether it is connected, and was seen", []bool{f.g.Nodes()[0].Connected, silent.LastSeenAt > 0}, []bool{false, true})
	close(thaw)
	await("connected")
}
