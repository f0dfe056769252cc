package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

// Chats is [codexsup.Supervisor.Chats].
func (c *Client) Chats(ctx context.Context) ([]codexsup.Chat, error) {
	result, err := chatsMethod.ask(ctx, c, none{})
	return result.Chats, err
}

// History is [codexsup.Supervisor.History].
func (c *Client) History(ctx context.Context, key, afterID string) (codexsup.History, error) {
	messages := []codexsup.Message{}
	for {
		page, err := historyMethod.ask(ctx, c, historyParams{chatRef{key}, afterID})
		if err != nil {
			return codexsup.History{}, err
		}
		messages = append(messages, page.Messages...)
		if !page.More || len(page.Messages) == 0 {
			return codexsup.History{Chat: page.Chat, Messages: messages}, nil
		}
		afterID = messages[len(messages)-1].ID
	}
}

// Fork is [codexsup.Supervisor.Fork].
func (c *Client) Fork(ctx context.Context, key, beforeMessageID string) (codexsup.Chat, error) {
	return forkMethod.ask(ctx, c, forkParams{chatRef{key}, beforeMessageID})
}

// Release is [codexsup.Supervisor.Release].
func (c *Client) Release(ctx context.Context, key string) (codexsup.Handoff, error) {
	return releaseMethod.ask(ctx, c, chatRef{key})
}

// Abandon is [codexsup.Supervisor.Abandon].
func (c *Client) Abandon(ctx context.Context, key string) error {
	return errorOnly(abandonMethod.ask(ctx, c, chatRef{key}))
}

// NewChat is [codexsup.Supervisor.NewChat].
func (c *Client) NewChat(ctx context.Context, opts codexsup.ChatOptions) (codexsup.Chat, error) {
	return newChatMethod.ask(ctx, c, opts)
}

// Patch is [codexsup.Supervisor.Patch].
func (c *Client) Patch(ctx context.Context, key string, patch codexsup.ChatPatch) (codexsup.Chat, error) {
	return patchMethod.ask(ctx, c, patchParams{chatRef{key}, patch})
}

// Reset is [codexsup.Supervisor.Reset].
func (c *Client) Reset(ctx context.Context, key string) error {
	return errorOnly(resetMethod.ask(ctx, c, chatRef{key}))
}

// Delete is [codexsup.Supervisor.Delete].
func (c *Client) Delete(ctx context.Context, key string) error {
	return errorOnly(deleteMethod.ask(ctx, c, chatRef{key}))
}
