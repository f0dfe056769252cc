package gateway

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
)

var statusMethod = reading("codexsup.status", func(ctx context.Context, c *call, q codexsup.StatusQuery) (codexsup.Overview, error) {
	return c.sup.Status(ctx, q)
})

// Status is [codexsup.Supervisor.Status].
func (c *Client) Status(ctx context.Context, q codexsup.StatusQuery) (codexsup.Overview, error) {
	return statusMethod.ask(ctx, c, q)
}

var watchStatusMethod = streaming("codexsup.status.watch", func(ctx context.Context, c *call, q codexsup.StatusQuery) iter.Seq2[codexsup.Overview, error] {
	return c.sup.WatchStatus(ctx, q)
})

// WatchStatus is [codexsup.Supervisor.WatchStatus]. After a lost connection it
// goes on with a whole Overview, whose Changed lacks the steps in between.
func (c *Client) WatchStatus(ctx context.Context, q codexsup.StatusQuery) iter.Seq2[codexsup.Overview, error] {
	return watchStatusMethod.keep(ctx, c, q, func() {})
}
