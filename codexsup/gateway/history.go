package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

type historyParams struct {
	chatRef
	AfterID string `json:"afterId,omitzero"`
}

type historyResult struct {
	codexsup.History
	// More means that later messages did not fit.
	More bool `json:"more,omitzero"`
}

var historyMethod = reading("codexsup.history", func(ctx context.Context, c *call, p historyParams) (historyResult, error) {
	history, err := c.sup.History(ctx, p.Key, p.AfterID)
	all := history.Messages
	history.Messages = all[:fitting(len(all), func(i int) codexsup.Message { return all[i] })]
	return historyResult{history, len(history.Messages) < len(all)}, err
})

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

// maxHistoryPage fits a frame even if every byte is escaped to six.
const maxHistoryPage = 3 << 20

// fitting counts how many of n messages one reply holds, which is at least one.
func fitting(n int, message func(int) codexsup.Message) int {
	const otherMembers = 128
	size := 0
	for i := range n {
		m := message(i)
		if size += len(m.Text) + len(m.Failure) + len(m.IdempotencyKey) + otherMembers; size > maxHistoryPage && i > 0 {
			return i
		}
	}
	return n
}
