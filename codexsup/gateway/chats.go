package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

type chatRef struct {
	Key string `json:"sessionKey"`
}

type chatsResult struct {
	Chats []codexsup.Chat `json:"chats"`
}

var chatsMethod = reading("codexsup.chats", func(ctx context.Context, c *call, _ none) (chatsResult, error) {
	chats, err := c.sup.Chats(ctx)
	return chatsResult{chats}, err
})

// Chats is [codexsup.Supervisor.Chats].
func (c *Client) Chats(ctx context.Context) ([]codexsup.Chat, error) {
	result, err := chatsMethod.ask(ctx, c, none{})
	return result.Chats, err
}
