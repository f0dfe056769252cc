package driver

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// offered returns the harness's tools that exist under the settings in force.
func (o *operation) offered() []homes.Tool {
	if !o.usesHarness() {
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

// toolCalls are the calls of a turn and its descendants that have no result yet.
type toolCalls struct {
	mu   sync.Mutex
	open map[*appserver.Request]bool
}

func (c *toolCalls) add(request *appserver.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == nil {
		c.open = map[*appserver.Request]bool{}
	}
	c.open[request] = true
}

// settle has the turn send a call's result, unless it has had one.
func (c *toolCalls) settle(turn *turns.Live, request *appserver.Request, text string, success bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[request] {
		delete(c.open, request)
		turn.Reply(func(ctx context.Context) error { return request.ToolResult(ctx, success, text) })
	}
}

// abandon comes at the end of a turn. Codex drops the turn's own calls then, but
// a descendant would wait for its result for ever.
func (c *toolCalls) abandon(turn *turns.Live, thread string) {
	c.mu.Lock()
	open := slices.Collect(maps.Keys(c.open))
	c.mu.Unlock()
	for _, request := range open {
		if request.ThreadID != thread {
			c.settle(turn, request, "The turn that this call belongs to has ended.", false)
		}
	}
}

// callTool runs a dynamic tool beside the turn, with the sender's rights.
func (t *localTurn) callTool(request *appserver.Request) {
	tools, turn, sender := t.o.offered(), t.o.run.Live, t.o.s
	t.calls.add(request)
	turn.Helpers.Go(func() {
		text, success := toolNotOffered, false
		if i := slices.IndexFunc(tools, func(tool homes.Tool) bool { return tool.Name == request.Tool }); i >= 0 {
			text, success = sender.runTool(turn.Ctx, tools[i], turn.Chat, request.Arguments)
		}
		t.calls.settle(turn, request, text, success)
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
