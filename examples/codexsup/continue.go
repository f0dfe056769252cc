package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupThreads, 50, "continue", "Open a Chat that carries on from a thread.", &carryOnCommand{})
}

type carryOnCommand struct {
	Target oneTarget `embed:""`
}

func (c *carryOnCommand) Run(ctx context.Context, a *app) error {
	service, found, err := c.Target.either(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	if found.Chat != nil {
		return a.printChat(*found.Chat, nil)
	}
	chat, err := service.Continue(ctx, found.Ref)
	return a.printChat(chat, suggestHost(ctx, service, found.Ref, err))
}
