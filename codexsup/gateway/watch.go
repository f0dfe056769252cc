package gateway

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
)

var watchMethod = streaming("codexsup.watch", func(ctx context.Context, c *call, q codexsup.Query) iter.Seq2[codexsup.Change, error] {
	return c.sup.Watch(ctx, q)
})

// Watch is [codexsup.Supervisor.Watch]. It fails if the connection ends.
func (c *Client) Watch(ctx context.Context, q codexsup.Query) iter.Seq2[codexsup.Change, error] {
	return watchMethod.follow(ctx, c, q)
}
