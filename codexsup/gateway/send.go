package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

type sendParams struct {
	chatRef
	codexsup.Input
}

var sendMethod = writing("codexsup.send", func(ctx context.Context, c *call, p sendParams) (startedTurn, error) {
	return c.started(c.sup.Send(ctx, p.Key, p.Input))
}).withMessage()

// Send is [codexsup.Supervisor.Send].
func (c *Client) Send(ctx context.Context, key string, in codexsup.Input) (codexsup.Turn, error) {
	return startTurn(ctx, c, sendMethod, key, sendParams{chatRef{key}, in})
}

var askMethod = writing("codexsup.ask", func(ctx context.Context, c *call, p sendParams) (startedTurn, error) {
	return c.started(c.sup.Ask(ctx, p.Key, p.Input))
}).withMessage()

// Ask is [codexsup.Supervisor.Ask].
func (c *Client) Ask(ctx context.Context, key string, in codexsup.Input) (codexsup.Turn, error) {
	return startTurn(ctx, c, askMethod, key, sendParams{chatRef{key}, in})
}
