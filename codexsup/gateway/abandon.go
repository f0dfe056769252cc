package gateway

import "context"

var abandonMethod = writing("codexsup.abandon", func(ctx context.Context, c *call, p chatRef) (done, error) {
	return finished(c.sup.Abandon(ctx, p.Key))
})

// Abandon is [codexsup.Supervisor.Abandon].
func (c *Client) Abandon(ctx context.Context, key string) error {
	return errorOnly(abandonMethod.ask(ctx, c, chatRef{key}))
}
