package main

import (
	"context"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupThreads, 50, "continue", "Open a Chat that carries on from a thread.", &continueCommand{})
}

type continueCommand struct {
	Target              oneTarget `embed:""`
	Full                bool      `xor:"mode" help:"Carry on in a fork that has all that the model saw, with the thread's own model."`
	InPlace             bool      `xor:"mode" help:"Carry on in the thread itself, taking turns with Codex. It needs admin."`
	Model               string    `placeholder:"MODEL" help:"With --full or --in-place, run on this model."`
	Effort              string    `placeholder:"LEVEL" help:"With --full or --in-place, use this reasoning effort, such as low or high."`
	Fresh               bool      `help:"Make a new Chat from the thread as it is now, and keep the old one."`
	Cwd                 string    `placeholder:"DIR" help:"Work in this folder, in place of the thread's. It also moves a Chat that exists."`
	AllowProviderChange bool      `help:"Let the thread's messages go to another model provider than the one that it ran on."`
}

func (c *continueCommand) Run(ctx context.Context, a *app) error {
	opts := codexsup.ContinueOptions{Fresh: c.Fresh, AllowProviderChange: c.AllowProviderChange, Model: c.Model, Effort: c.Effort}
	if c.Full {
		opts.Mode = codexsup.ContinueFull
	} else if c.InPlace {
		opts.Mode = codexsup.ContinueInPlace
	}
	var err error
	if opts.Cwd, err = a.absolute(c.Cwd); err != nil {
		return err
	}
	service, found, err := c.Target.either(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	switch chat := found.Chat; {
	case chat == nil:
	case chat.Mode == codexsup.ContinueInPlace && (c.InPlace || c.Full || strings.HasSuffix(chat.ThreadID, strings.ToLower(c.Target.Target))):
		// The thread is a source like any other, and only --in-place leads to the Chat that writes to it.
		found.Chat = nil
	case opts.Mode == "":
		opts.Mode = chat.Mode
	case opts.Mode != chat.Mode && chat.SourceThreadID != chat.ThreadID && chat.ThreadID != "":
		return usage("Chat %s has turns of its own, which its source lacks; name the source to leave them behind, or close the Chat and continue its thread", shortKey(chat.Key))
	case opts.Mode != chat.Mode:
		found.Chat = nil // Ref is its source.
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
			if err = a.printChat(chat, err); err == nil && !a.JSON {
				a.explainKind(chat)
			}
			return err
		}
		if opts.AllowProviderChange = opts.AllowProviderChange || patch.AllowProviderChange; patch.Cwd != nil {
			opts.Cwd = *patch.Cwd
		}
		a.deadline.start()
	}
}

// explainKind says what a person might not expect of the Chat that they were given.
func (a *app) explainKind(chat codexsup.Chat) {
	switch {
	case chat.Cause != "": // what to do about that comes last
	case onNode(chat):
		a.hint("A node's Chat runs there, and adds its turns to the thread itself.")
	case chat.Mode == "" && chat.ThreadID == "":
		a.hint("A branch leaves out tool output, images and the thread's model; --full has them.")
	}
}

// reopen applies the options to a Chat that exists.
func reopen(ctx context.Context, service codexsup.Service, key string, opts codexsup.ContinueOptions) (codexsup.Chat, error) {
	patch := codexsup.ChatPatch{AllowProviderChange: opts.AllowProviderChange}
	if opts.Cwd != "" {
		patch.Cwd = &opts.Cwd
	}
	if opts.Model != "" {
		patch.Model = &opts.Model
	}
	if opts.Effort != "" {
		patch.Effort = &opts.Effort
	}
	if patch == (codexsup.ChatPatch{}) {
		return service.Chat(ctx, key)
	}
	return service.Patch(ctx, key, patch)
}
