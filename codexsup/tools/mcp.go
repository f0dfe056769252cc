package tools

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/version"
)

// ServerOptions configure [NewServer].
type ServerOptions struct {
	// OptIn goes with each of this server's calls, and with nobody else's.
	OptIn codexsup.ToolOptIn
}

// NewServer returns an MCP server of the tools. Serving it is the owner's
// opt-in: the tools work unless supervision is switched off, and every client
// of the server has the runner's rights.
//
//	err := tools.NewServer(sup, tools.ServerOptions{}).Run(ctx, tools.LineTransport(os.Stdin, os.Stdout))
func NewServer(runner Runner, opts ServerOptions) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "codexsup", Version: version.Number}, &mcp.ServerOptions{
		Instructions: "To recall earlier work, use codex_search or codex_recent, and then codex_transcript. The other tools are for threads that are running now, or for changing threads.",
	})
	for _, d := range slices.Concat(definitions(), readingDefinitions()) {
		tool := &mcp.Tool{Name: d.name, Description: d.description, InputSchema: d.schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: d.readOnly}}
		server.AddTool(tool, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			text, err := run(ctx, runner, codexsup.ToolRequest{Name: d.name, Arguments: jsonx.Raw(call.Params.Arguments), OptIn: &opts.OptIn})
			if err != nil {
				return &mcp.CallToolResult{IsError: true, Content: textContent("Tool error: " + codexsup.AsError(err).Message)}, nil
			}
			return &mcp.CallToolResult{Content: textContent(text), StructuredContent: jsonx.Raw(text)}, nil
		})
	}
	return server
}

func textContent(text string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: text}} }
