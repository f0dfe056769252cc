//go:build unix

package codexsup_test

import (
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store/postgres"
	"github.com/codexsup/go-sdk/internal/verify/pgtest"
)

// BenchmarkTurnOnEachStore runs warm turns. A thread's turns slow down as it
// grows, so compare the two at one -benchtime=Nx.
func BenchmarkTurnOnEachStore(b *testing.B) {
	for _, name := range []string{"sqlite", "postgres"} {
		b.Run(name, func(b *testing.B) {
			f := newFixture(b)
			if name == "postgres" {
				shared, err := postgres.Open(f.ctx, pgtest.Start(b).URL())
				f.ok(err)
				b.Cleanup(func() { f.ok(shared.Close()) })
				f.opts.Store = shared
			}
			key := f.chat("warm up")
			for b.Loop() {
				f.say(key, "again")
			}
		})
	}
}
