package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

var newChatMethod = writing("codexsup.newChat", func(ctx context.Context, c *call, opts codexsup.ChatOptions) (codexsup.Chat, error) {
	return c.sup.NewChat(ctx, opts)
})

// NewChat is [codexsup.Supervisor.NewChat].
func (c *Client) NewChat(ctx context.Context, opts codexsup.ChatOptions) (codexsup.Chat, error) {
	return newChatMethod.ask(ctx, c, opts)
}

type patchParams struct {
	chatRef
	codexsup.ChatPatch
}

var patchMethod = writing("codexsup.patch", func(ctx context.Context, c *call, p patchParams) (codexsup.Chat, error) {
	return c.sup.Patch(ctx, p.Key, p.ChatPatch)
})

// Patch is [codexsup.Supervisor.Patch].
func (c *Client) Patch(ctx context.Context, key string, patch codexsup.ChatPatch) (codexsup.Chat, error) {
	return patchMethod.ask(ctx, c, patchParams{chatRef{key}, patch})
}

var resetMethod = writing("codexsup.reset", func(ctx context.Context, c *call, p chatRef) (done, error) {
	return finished(c.sup.Reset(ctx, p.Key))
})

// Reset is [codexsup.Supervisor.Reset].
func (c *Client) Reset(ctx context.Context, key string) error {
	return errorOnly(resetMethod.ask(ctx, c, chatRef{key}))
}

var deleteMethod = writing("codexsup.delete", func(ctx context.Context, c *call, p chatRef) (done, error) {
	return finished(c.sup.Delete(ctx, p.Key))
})

// Delete is [codexsup.Supervisor.Delete].
func (c *Client) Delete(ctx context.Context, key string) error {
	return errorOnly(deleteMethod.ask(ctx, c, chatRef{key}))
}
