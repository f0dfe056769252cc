package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

var releaseMethod = writing("codexsup.release", func(ctx context.Context, c *call, p chatRef) (codexsup.Handoff, error) {
	return c.sup.Release(ctx, p.Key)
})

// Release is [codexsup.Supervisor.Release].
func (c *Client) Release(ctx context.Context, key string) (codexsup.Handoff, error) {
	return releaseMethod.ask(ctx, c, chatRef{key})
}
