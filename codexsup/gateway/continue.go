package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

var continueMethod = writing("codexsup.continue", func(ctx context.Context, c *call, ref codexsup.Ref) (codexsup.Chat, error) {
	return c.sup.Continue(ctx, ref)
})

// Continue is [codexsup.Supervisor.Continue]. OpenClaw's Gateway gives only the Chat's Key.
func (c *Client) Continue(ctx context.Context, ref codexsup.Ref) (codexsup.Chat, error) {
	if c.ours {
		return continueMethod.ask(ctx, c, ref)
	}
	chat, err := catalogContinue.ask(ctx, c, locate(ref))
	return codexsup.Chat{Key: chat.Key}, err
}
