package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupThreads, 80, "unarchive", "Bring an archived thread back to the catalog.", &unarchiveCommand{})
}

type unarchiveCommand struct {
	Target oneTarget `embed:""`
}

func (c *unarchiveCommand) Run(ctx context.Context, a *app) error {
	service, ref, err := c.Target.thread(ctx, a, codexsup.ScopeWrite)
	if err == nil {
		err = service.Unarchive(ctx, ref)
	}
	if err != nil {
		return err
	}
	return a.print(okResult{true}, func() {
		a.Out.Printf("Codex thread %s is in the catalog again.\n", console.Line(a.threadID(ref.ThreadID)))
	})
}
