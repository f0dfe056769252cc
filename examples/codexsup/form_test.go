package main

import (
	"context"
	"fmt"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const labForm = `{"type": "object", "required": ["count", "size"], "properties": {
	"count": {"type": "integer", "title": "How many", "description": "Boxes to send"},
	"express": {"type": "boolean"},
	"note": {"type": "string"},
	"size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}, {"const": "l", "title": "Large"}]},
	"wrap": {"type": "array", "items": {"type": "string", "enum": ["paper", "ribbon", "foil"]}}}}`

// serveLab is an MCP server whose one tool has the user fill a form, and returns the answer.
func serveLab() {
	server := mcp.NewServer(&mcp.Implementation{Name: "lab", Version: "1"}, nil)
	tool := &mcp.Tool{Name: "order", InputSchema: jsonx.Raw(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	server.AddTool(tool, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, answered := call.Params.InputResponses["order"].(*mcp.ElicitResult)
		if !answered {
			form := &mcp.ElicitParams{Message: "What shall we send?", RequestedSchema: jsonx.Raw(labForm)}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"order": form}}, nil
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(answer.Action, " ", answer.Content)}}}, nil
	})
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// mcpServer NAME adds the command of that name to Codex's MCP servers.
func (w *world) mcpServer(_ *testscript.TestScript, args []string) {
	w.home.Configure(fmt.Sprintf("[mcp_servers.%s]\ncommand = %[1]q\nrequired = true\nstartup_timeout_sec = 120\n", args[0]))
}
