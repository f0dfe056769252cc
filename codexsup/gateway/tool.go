package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

var toolMethod = writing("codexsup.tool", func(ctx context.Context, c *call, req codexsup.ToolRequest) (codexsup.JSON, error) {
	return c.sup.RunTool(ctx, req)
}).withMessage()

// RunTool is [codexsup.Supervisor.RunTool], for a call that comes from no Chat.
func (c *Client) RunTool(ctx context.Context, req codexsup.ToolRequest) (codexsup.JSON, error) {
	return toolMethod.ask(ctx, c, req)
}
