package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupThreads, 50, "continue", "Open a Chat that carries on from a thread.", &continueCommand{})
}

type continueCommand struct {
	Target              oneTarget `embed:""`
	Fresh               bool      `help:"Make a new Chat from the thread as it is now, and keep the old one."`
	Cwd                 string    `placeholder:"DIR" help:"Work in this folder, in place of the thread's. It also moves a Chat that exists."`
	AllowProviderChange bool      `help:"Let the thread's messages go to another model provider than the one that it ran on."`
}

func (c *continueCommand) Run(ctx context.Context, a *app) error {
	opts := codexsup.ContinueOptions{Fresh: c.Fresh, AllowProviderChange: c.AllowProviderChange}
	var err error
	if opts.Cwd, err = a.absolute(c.Cwd); err != nil {
		return err
	}
	service, found, err := c.Target.either(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	if found.Chat != nil && !c.Fresh {
		return a.printChat(reopen(ctx, service, found.Chat.Key, opts))
	}
	if found.Chat != nil {
		if found.Ref.ThreadID = found.Chat.SourceThreadID; found.Ref.ThreadID == "" {
			return usage("Chat %s has no source thread to start afresh from; `%s` empties it", shortKey(found.Chat.Key), a.onSubject("reset"))
		}
	}
	for {
		chat, err := service.ContinueWith(ctx, found.Ref, opts)
		patch, mended := a.askToMend(ctx, err)
		if !mended {
			return a.printChat(chat, suggestHost(ctx, service, found.Ref, err))
		}
		if opts.AllowProviderChange = opts.AllowProviderChange || patch.AllowProviderChange; patch.Cwd != nil {
			opts.Cwd = *patch.Cwd
		}
		a.deadline.start()
	}
}

// reopen applies the options to a Chat that exists.
func reopen(ctx context.Context, service codexsup.Service, key string, opts codexsup.ContinueOptions) (codexsup.Chat, error) {
	patch := codexsup.ChatPatch{AllowProviderChange: opts.AllowProviderChange}
	if opts.Cwd != "" {
		patch.Cwd = &opts.Cwd
	}
	if patch == (codexsup.ChatPatch{}) {
		return service.Chat(ctx, key)
	}
	return service.Patch(ctx, key, patch)
}
