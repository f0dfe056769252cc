package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

type continueParams struct {
	codexsup.Ref
	codexsup.ContinueOptions
}

var continueMethod = writing("codexsup.continue", func(ctx context.Context, c *call, p continueParams) (codexsup.Chat, error) {
	return c.sup.ContinueWith(ctx, p.Ref, p.ContinueOptions)
})

// Continue is [codexsup.Supervisor.Continue]. OpenClaw's Gateway gives only the Chat's Key.
func (c *Client) Continue(ctx context.Context, ref codexsup.Ref) (codexsup.Chat, error) {
	return c.ContinueWith(ctx, ref, codexsup.ContinueOptions{})
}

// ContinueWith is [codexsup.Supervisor.ContinueWith]. OpenClaw's Gateway takes no options.
func (c *Client) ContinueWith(ctx context.Context, ref codexsup.Ref, opts codexsup.ContinueOptions) (codexsup.Chat, error) {
	if c.ours || opts != (codexsup.ContinueOptions{}) {
		return continueMethod.ask(ctx, c, continueParams{ref, opts})
	}
	chat, err := catalogContinue.ask(ctx, c, locate(ref))
	return codexsup.Chat{Key: chat.Key}, err
}
