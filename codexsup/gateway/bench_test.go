package gateway

import (
	"runtime"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// BenchmarkGateway times whole round trips on loopback, the client's work
// included, over a warm catalog of 2,000 threads.
func BenchmarkGateway(b *testing.B) {
	f := newFixture(b, func(s *setup) {
		s.sup.Resident = true
		s.home.Generate(1, 2000)
	})
	page, search := jsonx.Raw(`{"catalogId":"codex","limitPerHost":50}`), jsonx.Raw(`{"catalogId":"codex","search":"no such title"}`)
	expect.Eventually(f.t, "the catalog is indexed", func() bool {
		host := expect.Must(collect(f.sup.List(f.ctx, codexsup.Query{Search: "no such title"})))(b)[0]
		return host.Error == nil && host.NextCursor == ""
	})
	run := func(name string, call func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := call(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	r, c := f.operator(codexsup.ScopeWrite), f.client(f.g.Token())
	run("Health", func() error { return r.Call(f.ctx, health.name, nil, nil) })
	run("Page", func() error { return r.Call(f.ctx, catalogList.name, page, nil) })
	run("Search", func() error { return r.Call(f.ctx, catalogList.name, search, nil) })
	run("ClientPage", func() error { return expect.ErrOf(collect(c.List(f.ctx, codexsup.Query{}))) })
	run("DialAndPage", func() error {
		c, err := Dial(f.ctx, DialOptions{URL: f.url, Token: f.g.Token()})
		if err != nil {
			return err
		}
		defer c.Close()
		return expect.ErrOf(collect(c.List(f.ctx, codexsup.Query{})))
	})

	const clients = 16
	conns := make(chan *rawConn, clients)
	for range clients {
		conns <- f.operator(codexsup.ScopeWrite)
	}
	b.Run("SixteenClients", func(b *testing.B) {
		b.SetParallelism((clients-1)/runtime.GOMAXPROCS(0) + 1)
		b.RunParallel(func(pb *testing.PB) {
			r := <-conns
			defer func() { conns <- r }()
			for pb.Next() {
				if err := r.Call(f.ctx, catalogList.name, page, nil); err != nil {
					b.Error(err)
				}
			}
		})
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "lists/s")
	})
}
