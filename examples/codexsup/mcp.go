package main

import (
	"context"
	"os"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/codexsup/tools"
)

type mcpCommand struct {
	AllowRawTranscripts bool `help:"Let this server's client search and read what was said in your threads."`
}

func (c *mcpCommand) Run(ctx context.Context, a *app) error {
	runner, err := a.toolRunner(ctx)
	if err != nil {
		return err
	}
	a.background(ctx, trimWhenQuiet)
	legacy := config.WithLegacyPolicy(codexsup.Settings{})
	server := tools.NewServer(runner, tools.ServerOptions{
		OptIn: codexsup.ToolOptIn{AllowRawTranscripts: c.AllowRawTranscripts || legacy.AllowRawTranscripts, AllowWriteControls: legacy.AllowWriteControls},
	})
	if a.Keyboard != nil {
		a.hint("This speaks MCP on standard input and output. Add it to Codex with: codex mcp add codexsup -- codexsup mcp --allow-raw-transcripts")
	}
	return a.unlessStopped(server.Run(ctx, tools.LineTransport(os.Stdin, os.Stdout)))
}

func (a *app) toolRunner(ctx context.Context) (tools.Runner, error) {
	a.deadline.start()
	defer a.deadline.stop()
	if a.URL != "" {
		return a.keep(a.dialURL(ctx, codexsup.ScopeAdmin))
	}
	sup, err := a.openFollowing(ctx, codexsup.Options{Logger: a.logger()})
	return ownerRunner{a, sup}, err
}

// ownerRunner looks for a serve at each call, because an MCP client may keep
// this process for days, while a serve comes and goes.
type ownerRunner struct {
	a   *app
	own *codexsup.Supervisor
}

func (r ownerRunner) RunTool(ctx context.Context, request codexsup.ToolRequest) (codexsup.JSON, error) {
	client, err := r.a.dialServe(ctx)
	switch {
	case err != nil:
		return nil, err
	case client == nil:
		return r.own.RunTool(ctx, request)
	}
	defer client.Close()
	return client.RunTool(ctx, request)
}
