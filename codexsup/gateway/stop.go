package gateway

import (
	"context"
)

type stopResult struct {
	Stopped bool `json:"stopped"`
}

var stopMethod = writing("codexsup.stop", func(ctx context.Context, c *call, p chatRef) (stopResult, error) {
	stopped, err := c.sup.Stop(ctx, p.Key)
	return stopResult{stopped}, err
})

// Stop is [codexsup.Supervisor.Stop].
func (c *Client) Stop(ctx context.Context, key string) (stopped bool, err error) {
	result, err := stopMethod.ask(ctx, c, chatRef{key})
	return result.Stopped, err
}
