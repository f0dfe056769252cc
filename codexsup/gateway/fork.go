package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

type forkParams struct {
	chatRef
	BeforeID string `json:"beforeId"`
}

var forkMethod = writing("codexsup.fork", func(ctx context.Context, c *call, p forkParams) (codexsup.Chat, error) {
	return c.sup.Fork(ctx, p.Key, p.BeforeID)
})

// Fork is [codexsup.Supervisor.Fork].
func (c *Client) Fork(ctx context.Context, key, beforeMessageID string) (codexsup.Chat, error) {
	return forkMethod.ask(ctx, c, forkParams{chatRef{key}, beforeMessageID})
}
