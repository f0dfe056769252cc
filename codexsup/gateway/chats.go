package gateway

import (
	"context"
	"iter"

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

var chatMethod = reading("codexsup.chat", func(ctx context.Context, c *call, p chatRef) (codexsup.Chat, error) {
	return c.sup.Chat(ctx, p.Key)
})

// Chat is [codexsup.Supervisor.Chat].
func (c *Client) Chat(ctx context.Context, key string) (codexsup.Chat, error) {
	return chatMethod.ask(ctx, c, chatRef{key})
}

var watchChatsMethod = streaming("codexsup.chats.watch", func(ctx context.Context, c *call, _ none) iter.Seq2[codexsup.ChatChange, error] {
	return c.sup.WatchChats(ctx)
})

// WatchChats is [codexsup.Supervisor.WatchChats]. It outlasts a lost connection,
// and then begins again with a change that has no Key.
func (c *Client) WatchChats(ctx context.Context) iter.Seq2[codexsup.ChatChange, error] {
	return watchChatsMethod.keep(ctx, c, none{}, func() {})
}
