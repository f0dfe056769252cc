package driver

import (
	"context"
	"errors"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/model"
)

// offered returns the harness's tools that exist under the settings in force.
func (o *operation) offered() []homes.Tool {
	if o.Req.Verb != model.Send {
		return nil
	}
	settings := o.s.Homes.Current().Settings
	return slices.DeleteFunc(slices.Clone(o.Agent.Harness.Tools), func(tool homes.Tool) bool {
		if tool.Offered == nil {
			return false
		}
		offered, err := life.CallHost(o.s.Life.Open, o.s.Life, func() (bool, error) { return tool.Offered(settings), nil })
		return err != nil || !offered
	})
}

func (o *operation) declarations() []appserver.ToolSpec {
	var specs []appserver.ToolSpec
	for _, tool := range o.offered() {
		spec := appserver.ToolSpec{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema}
		if spec.InputSchema == nil {
			spec.InputSchema = jsonx.Raw(`{"type":"object"}`)
		}
		specs = append(specs, spec)
	}
	return specs
}

// toolsFingerprint is the same for what we declare and what a rollout records.
func toolsFingerprint(specs []appserver.ToolSpec) string {
	var parts []string
	for _, spec := range specs {
		schema := spec.InputSchema.Clone()
		_ = schema.Canonicalize() // a schema that is not JSON never reaches a rollout
		parts = append(parts, spec.Name, spec.Description, string(schema))
	}
	return fingerprint(parts)
}

const toolNotOffered = `{"executionStarted":false,"error":"This tool is not offered now. Nothing was run."}`

// callTool runs a dynamic tool beside the turn, with the sender's rights.
func (o *operation) callTool(request *appserver.Request) {
	tools, turn := o.offered(), o.turn
	sender, chat := o.s, o.Req.Key
	turn.Helpers.Go(func() {
		text, success := toolNotOffered, false
		if i := slices.IndexFunc(tools, func(tool homes.Tool) bool { return tool.Name == request.Tool }); i >= 0 {
			text, success = sender.runTool(turn.Ctx, tools[i], chat, request.Arguments)
		}
		// Not the turn's context: a descendant still waits once that has ended.
		// If this fails the connection has, and the turn hears of that itself.
		_ = request.ToolResult(sender.Life.Alive, success, text)
	})
}

// runTool keeps the cause of an *Error from the model, however that is wrapped.
func (c *Driver) runTool(ctx context.Context, tool homes.Tool, chat string, arguments api.JSON) (text string, success bool) {
	text, err := life.CallHost(ctx, c.Life, func() (string, error) { return tool.Run(ctx, c.Caller, chat, arguments) })
	if own, ours := errors.AsType[*api.Error](err); ours {
		return own.Message, false
	} else if err != nil {
		return err.Error(), false
	}
	return text, true
}
