package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/toolinput"
)

const toolsAllowed = `{plugins: {entries: {codex: {config: {supervision: {enabled: true, allowRawTranscripts: true, allowWriteControls: true}}}}}}`

// openMCP runs `codexsup mcp` by itself. The tools have no Chats.
func openMCP(ctx context.Context, at site, w *way) error {
	if err := os.WriteFile(filepath.Join(at.stateDir, "config.json5"), []byte(toolsAllowed), 0o600); err != nil {
		return err
	}
	cmd := at.command(context.WithoutCancel(ctx), "mcp")
	cmd.Stderr = os.Stderr
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd, TerminateDuration: patience}, nil)
	if err != nil {
		return err
	}
	w.server = process(cmd.Process.Pid)
	w.atClose(session.Close)
	callTool := func(ctx context.Context, name string, in any) (text string, err error) {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: in})
		if err != nil {
			return "", err
		}
		for _, content := range result.Content {
			if part, ok := content.(*mcp.TextContent); ok {
				text += part.Text
			}
		}
		return text, expect(nil, !result.IsError, "%s", text)
	}
	call := func(ctx context.Context, in toolinput.Threads) (string, error) {
		return callTool(ctx, codexsup.ToolThreads, in)
	}
	w.list = func(ctx context.Context, q query) (page, error) {
		text, err := call(ctx, toolinput.Threads{Action: "list", Search: q.search, Cursor: q.cursor, Limit: new(q.limit())})
		if err != nil {
			return page{}, err
		}
		var listed struct {
			Data []struct {
				ID string `json:"id"`
			} `json:"data"`
			NextCursor string `json:"nextCursor"`
		}
		err = jsonx.Unmarshal([]byte(text), &listed)
		p := page{next: listed.NextCursor}
		for _, thread := range listed.Data {
			p.ids = append(p.ids, thread.ID)
		}
		return p, err
	}
	w.watch = w.poll
	w.transcript = func(ctx context.Context, thread, _ string) (string, error) {
		return call(ctx, toolinput.Threads{Action: "read", ThreadID: thread, IncludeTurns: true})
	}
	w.forkThread = func(ctx context.Context, thread string) (string, error) {
		text, err := call(ctx, toolinput.Threads{Action: "fork", ThreadID: thread})
		if err != nil {
			return "", err
		}
		var forked struct {
			Thread struct {
				ID string `json:"id"`
			} `json:"thread"`
		}
		err = jsonx.Unmarshal([]byte(text), &forked)
		return forked.Thread.ID, err
	}
	w.archive = func(ctx context.Context, thread string) error {
		_, err := call(ctx, toolinput.Threads{Action: "archive", ThreadID: thread, Confirm: true})
		return err
	}
	w.search = func(ctx context.Context, words string) (string, error) {
		return callTool(ctx, codexsup.ToolSearch, toolinput.Search{Query: words})
	}
	w.rename = func(ctx context.Context, thread, name string) error {
		return errorOf(call(ctx, toolinput.Threads{Action: "rename", ThreadID: thread, Name: name}))
	}
	return nil
}
