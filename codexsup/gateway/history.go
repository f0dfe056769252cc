package gateway

import (
	"context"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

type historyPageParams struct {
	chatRef
	codexsup.HistoryQuery
}

var historyPageMethod = reading("codexsup.history.page", func(ctx context.Context, c *call, p historyPageParams) (codexsup.History, error) {
	return c.historyPage(ctx, p.Key, p.HistoryQuery)
})

// HistoryPage is [codexsup.Supervisor.HistoryPage].
func (c *Client) HistoryPage(ctx context.Context, key string, q codexsup.HistoryQuery) (codexsup.History, error) {
	return historyPageMethod.ask(ctx, c, historyPageParams{chatRef{key}, q})
}

type historyParams struct {
	chatRef
	AfterID string `json:"afterId,omitzero"`
}

var historyMethod = reading("codexsup.history", func(ctx context.Context, c *call, p historyParams) (codexsup.History, error) {
	return c.historyPage(ctx, p.Key, codexsup.HistoryQuery{After: p.AfterID, Oldest: p.AfterID == "", Limit: codexsup.MaxPageMessages})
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

// historyPage keeps to what one frame holds, which escapes can make less than
// the Supervisor's page.
func (c *call) historyPage(ctx context.Context, key string, q codexsup.HistoryQuery) (codexsup.History, error) {
	const room = 20 << 20
	page, err := c.sup.HistoryPage(ctx, key, q)
	nearestFirst := slices.Backward(page.Messages)
	forward := q.After != "" || q.Oldest
	if forward {
		nearestFirst = slices.All(page.Messages)
	}
	size, kept := 0, 0
	for i, m := range nearestFirst {
		if text := relay.Shorten(m.Text); len(text) < len(m.Text) {
			page.Messages[i].Text, page.Messages[i].Shortened = text, true
		}
		data, _ := jsonx.Marshal(&page.Messages[i]) // if it fails, so does the reply
		if size += len(data); size > room && kept > 0 {
			page.More = true
			break
		}
		kept++
	}
	if forward {
		page.Messages = page.Messages[:kept]
	} else {
		page.Messages = page.Messages[len(page.Messages)-kept:]
	}
	return page, err
}
