package catalog

import (
	"context"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// maxAwait is far longer than a change takes to reach an index that is in touch with Codex.
const maxAwait = 3 * time.Second

// Await waits a bounded time until the index lists a thread under its present
// title, so that whoever has just made or changed it sees that in their next page.
func (ix *Index) Await(ctx context.Context, thread appserver.Thread) {
	ctx, cancel := context.WithTimeout(ctx, maxAwait)
	defer cancel()
	for listable(thread) && !thread.Archived() {
		if row := ix.row(thread.ID); row != nil && row.Name == Title(thread) || syncx.Sleep(ctx, 5*time.Millisecond) != nil {
			return
		}
	}
}
