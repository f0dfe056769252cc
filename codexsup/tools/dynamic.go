package tools

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// All returns the tools for [codexsup.Harness.Tools]. A Chat has them only when
// the settings offer them, and they run with the rights of the turn's sender.
func All() []codexsup.Tool {
	var all []codexsup.Tool
	for _, d := range definitions() {
		all = append(all, codexsup.Tool{
			Name: d.name, Description: d.description, InputSchema: d.schema.Clone(),
			Offered: func(s codexsup.Settings) bool { return s.OffersTool(d.name) },
			Run: func(ctx context.Context, call codexsup.ToolCall) (string, error) {
				return run(ctx, call.Sender, codexsup.ToolRequest{Name: d.name, Arguments: call.Arguments, ChatKey: call.ChatKey})
			},
		})
	}
	return all
}

// Runner runs the tools. A [codexsup.Supervisor] is one, and so is the Gateway's client.
type Runner interface {
	RunTool(ctx context.Context, req codexsup.ToolRequest) (codexsup.JSON, error)
}

// run gives the result as the text that a model reads.
func run(ctx context.Context, runner Runner, req codexsup.ToolRequest) (string, error) {
	result, err := runner.RunTool(ctx, req)
	if err != nil {
		return "", err
	}
	text, err := jsonx.Indent(result)
	return string(text), err
}
