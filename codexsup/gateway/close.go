package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

var closeChatMethod = writing("codexsup.close", func(ctx context.Context, c *call, p chatRef) (codexsup.Handoff, error) {
	return c.sup.CloseChat(ctx, p.Key)
})

// CloseChat is [codexsup.Supervisor.CloseChat].
func (c *Client) CloseChat(ctx context.Context, key string) (codexsup.Handoff, error) {
	return closeChatMethod.ask(ctx, c, chatRef{key})
}
