package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupChats, 50, "fork", "Make a new Chat from before one of a Chat's messages.", &forkCommand{})
	register(groupChats, 90, "new", "Make an ordinary Chat, with no source thread.", &newCommand{})
}

// printChat prints the key alone on standard output, for a script to keep.
func (a *app) printChat(chat codexsup.Chat, err error) error {
	if err != nil {
		return err
	}
	return a.print(chat, func() {
		a.Out.Printf("%s\n", console.Line(a.chatKey(chat.Key)))
		if a.showFacts(a.Err, chat); chat.Cause == "" {
			a.hint("Talk to it: %s", a.next("chat", shortKey(chat.Key)))
		}
	})
}

type forkCommand struct {
	Target oneChat `embed:""`
	Before string  `required:"" placeholder:"MESSAGE-ID" help:"One of your messages, as history shows it. The new Chat has everything before it."`
}

func (c *forkCommand) Run(ctx context.Context, a *app) error {
	service, key, err := c.Target.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	a.deadline.startIfChosen()
	return a.printChat(service.Fork(ctx, key, c.Before))
}

type newCommand struct {
	Name  string `arg:"" optional:"" help:"Its name (default: a random one). An existing Chat of that name is opened."`
	Title string `placeholder:"TEXT" help:"Its title."`
	Cwd   string `placeholder:"DIR" help:"The folder that it works in (default: the agent's workspace)."`
	Model string `placeholder:"MODEL" help:"Its model (default: Codex's choice)."`
	Agent string `placeholder:"AGENT" help:"Act for this agent (default: main)."`
}

func (c *newCommand) Run(ctx context.Context, a *app) error {
	cwd, err := a.absolute(c.Cwd)
	if err != nil {
		return err
	}
	service, err := a.connect(ctx, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	chat, err := service.NewChat(ctx, codexsup.ChatOptions{Agent: c.Agent, Name: c.Name, Title: c.Title, Cwd: cwd, Model: c.Model})
	if err := a.printChat(chat, err); err != nil || a.URL != "" || chat.HostID == codexsup.LocalHost {
		return err
	}
	return a.askForLogin(chat.Agent)
}

// askForLogin speaks up for an agent's home that nobody has set up, where the
// first turn would fail in Codex's words alone.
func (a *app) askForLogin(agent string) error {
	here, err := a.locations()
	if err != nil {
		return err
	}
	home := here.agentHome(agent)
	for _, name := range []string{"auth.json", "config.toml"} {
		if _, err := os.Stat(filepath.Join(home, name)); err == nil {
			return nil
		}
	}
	if err := os.MkdirAll(home, 0o700); err != nil { // `codex login` refuses a home that is not there
		return err
	}
	a.warn("This Chat runs on a Codex home of its own, which has no login yet. Run `codex login` with CODEX_HOME set to %s", home)
	return nil
}
