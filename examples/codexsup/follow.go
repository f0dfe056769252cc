package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupThreads, 40, "follow", "Watch a thread that another process is running.", &followCommand{})
}

type followCommand struct {
	Target oneTarget `embed:""`
}

func (c *followCommand) Run(ctx context.Context, a *app) error {
	service, ref, err := c.Target.thread(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	// A quiet thread has no first event to wait for.
	a.deadline.stop()
	a.Status("Following. Ctrl-C ends it.")
	view := newEventView(a, a.Out)
	for event, err := range service.Follow(ctx, ref) {
		if err != nil {
			return a.unlessStopped(err)
		}
		if err := view.print(event); err != nil {
			return err
		}
	}
	return nil
}
