package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupChats, 60, "release", "Free a Chat's thread for Codex itself.", &releaseCommand{})
	register(groupChats, 70, "close", "Hand a Chat's thread back to Codex for good, and remove the Chat.", &closeCommand{})
	register(groupChats, 80, "abandon", "Remove a Chat that never had a thread.", &abandonCommand{})
	register(groupChats, 100, "reset", "Empty an ordinary Chat.", &resetCommand{})
	register(groupChats, 110, "delete", "Remove an ordinary Chat.", &deleteCommand{})
}

type releaseCommand struct {
	Target oneChat `embed:""`
}

func (c *releaseCommand) Run(ctx context.Context, a *app) error {
	service, key, err := c.Target.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	where := whereToResume(ctx, service, key)
	handoff, err := service.Release(ctx, key)
	if err != nil {
		return err
	}
	return a.print(handoff, func() {
		a.hint("The Chat's thread is free. Carry on in Codex%s with:", where)
		a.Out.Printf("%s\n", handoff.Command)
	})
}

// whereToResume is empty for a thread on this machine.
func whereToResume(ctx context.Context, service codexsup.Service, key string) string {
	if chat, _ := service.Chat(ctx, key); onNode(chat) { // the call that follows reports a failure
		return " on its node"
	}
	return ""
}

type closeCommand struct {
	Target oneChat `embed:""`
}

type closeResult struct {
	OK               bool `json:"ok"`
	codexsup.Handoff `json:",inline"`
}

func (c *closeCommand) Run(ctx context.Context, a *app) error {
	service, key, err := c.Target.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	where := whereToResume(ctx, service, key)
	handoff, err := service.CloseChat(ctx, key)
	if err != nil {
		return err
	}
	return a.print(closeResult{true, handoff}, func() {
		a.Out.Printf("Closed Chat %s.\n", shortKey(key))
		if handoff.Command != "" {
			a.hint("Its thread stays in Codex%s: %s", where, handoff.Command)
		}
	})
}

type (
	abandonCommand struct {
		Target oneChat `embed:""`
	}
	resetCommand struct {
		Target oneChat `embed:""`
	}
	deleteCommand struct {
		Target oneChat `embed:""`
	}
)

func (c *abandonCommand) Run(ctx context.Context, a *app) error {
	return c.Target.apply(ctx, a, codexsup.ScopeWrite, codexsup.Service.Abandon, "Abandoned")
}

func (c *resetCommand) Run(ctx context.Context, a *app) error {
	return c.Target.apply(ctx, a, codexsup.ScopeAdmin, codexsup.Service.Reset, "Emptied")
}

func (c *deleteCommand) Run(ctx context.Context, a *app) error {
	return c.Target.apply(ctx, a, codexsup.ScopeAdmin, codexsup.Service.Delete, "Deleted")
}

func (c oneChat) apply(ctx context.Context, a *app, scope codexsup.Scope,
	change func(codexsup.Service, context.Context, string) error, done string,
) error {
	service, key, err := c.connect(ctx, a, scope)
	if err != nil {
		return err
	}
	if err := change(service, ctx, key); err != nil {
		return err
	}
	return a.print(okResult{true}, func() { a.Out.Printf("%s Chat %s.\n", done, shortKey(key)) })
}
