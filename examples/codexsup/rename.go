package main

import (
	"context"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupThreads, 60, "rename", "Give a thread or a Chat another name.", &renameCommand{})
}

type renameCommand struct {
	Target oneTarget `embed:""`
	Name   string    `arg:"" help:"The new name."`
}

func (c *renameCommand) Run(ctx context.Context, a *app) error {
	name := strings.TrimSpace(c.Name)
	if name == "" {
		return usage("the name is blank; give the new one after the id")
	}
	service, found, err := c.Target.either(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	// A Chat's source is not its own, and keeps its name.
	if found.Chat == nil || found.Chat.Locked && found.Chat.ThreadID != "" && !onNode(*found.Chat) {
		err = service.Rename(ctx, found.Ref, name)
	}
	if found.Chat != nil && err == nil {
		_, err = service.Patch(ctx, found.Chat.Key, codexsup.ChatPatch{Title: &name})
	}
	if err != nil {
		return err
	}
	return a.print(okResult{true}, func() { a.Out.Printf("Renamed it to %s.\n", console.Line(name)) })
}
