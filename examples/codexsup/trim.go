package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/codexsup/go-sdk/internal/syncx"
)

// trimWhenQuiet hands free memory back to the system once a burst of work is
// over. Go would keep twice the live heap, and these commands mostly wait.
func trimWhenQuiet(ctx context.Context) {
	// A second in which less than quiet is allocated counts as one of rest.
	const quiet, worthIt = 256 << 10, 1 << 20
	heap := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	for before, trimmed := uint64(0), uint64(0); syncx.Sleep(ctx, time.Second) == nil; {
		metrics.Read(heap)
		allocated, live := heap[0].Value.Uint64(), heap[1].Value.Uint64()
		// A large heap takes longer to collect, so it waits for more garbage.
		if allocated-before < quiet && allocated-trimmed > max(worthIt, live/8) {
			runtime.GC() // pools empty only at the second collection
			debug.FreeOSMemory()
			trimmed = allocated
		}
		before = allocated
	}
}
