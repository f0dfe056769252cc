package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

type chatsCommand struct{}

type chatsResult struct {
	Chats []codexsup.Chat `json:"chats"`
}

var chatColumns = []console.Column{
	{Title: "CHAT"},
	{Title: "TITLE", Least: 22},
	{Title: "USED"},
	{Title: "STATE"},
	{Title: "AGENT", Optional: true},
	{Title: "SOURCE", Optional: true},
	{Title: "FOLDER", Least: 14, KeepEnd: true, Optional: true},
}

func (chatsCommand) Run(ctx context.Context, a *app) error {
	service, err := a.connect(ctx, codexsup.ScopeRead)
	if err != nil {
		return err
	}
	chats, err := service.Chats(ctx)
	if err != nil {
		return err
	}
	return a.print(chatsResult{chats}, func() { a.showChats(chats) })
}

func (a *app) showChats(chats []codexsup.Chat) {
	if len(chats) == 0 {
		a.hint("There are no Chats yet. Make one with `%s`.", a.next("continue", "THREAD"))
		return
	}
	uses := map[string]int{}
	for _, chat := range chats {
		uses[shortKey(chat.Key)]++
	}
	rows := make([][]console.Cell, len(chats))
	for i, chat := range chats {
		key, agent := chat.Key, chat.Agent
		if a.brief() && uses[shortKey(key)] == 1 {
			key = shortKey(key)
		}
		if agent == codexsup.MainAgent {
			agent = ""
		}
		rows[i] = []console.Cell{
			{Text: key, Style: console.Cyan}, title(codexsup.Session{Name: chat.Title}),
			{Text: a.moment(time.UnixMilli(chat.UpdatedAt))}, chatState(chat), {Text: agent},
			{Text: a.threadID(chat.SourceThreadID), Style: console.Dim}, {Text: a.folder(chat.Cwd), Style: console.Dim},
		}
	}
	a.Out.Table(chatColumns, rows)
	for _, chat := range chats {
		if chat.Cause != "" {
			a.warn("%s: %s", shortKey(chat.Key), chat.Cause)
		}
	}
}

func chatState(chat codexsup.Chat) console.Cell {
	cell := console.Cell{Text: string(chat.State)}
	if chat.Busy {
		cell = console.Cell{Text: "busy", Style: console.Green}
	} else if chat.Cause != "" {
		cell.Style = console.Red
	}
	if chat.Locked {
		cell.Text += ", locked"
	}
	return cell
}

// printChat prints the key alone on standard output, for a script to keep.
func (a *app) printChat(chat codexsup.Chat, err error) error {
	if err != nil {
		return err
	}
	return a.print(chat, func() {
		a.Out.Printf("%s\n", console.Line(chat.Key))
		a.hint("Talk to it: %s", a.next("chat", shortKey(chat.Key)))
	})
}

type historyCommand struct {
	Target oneChat `embed:""`
}

func (c *historyCommand) Run(ctx context.Context, a *app) error {
	service, key, err := c.Target.connect(ctx, a, codexsup.ScopeRead)
	if err != nil {
		return err
	}
	history, err := service.History(ctx, key, "")
	if err != nil {
		return err
	}
	return a.print(history, func() { showHistory(a.Out, history) })
}

func showHistory(out *console.Stream, history codexsup.History) {
	out.Paint(console.Bold, "%s", console.Line(cmp.Or(history.Title, "(untitled)")))
	out.Paint(console.Dim, " · %s · %s\n", shortKey(history.Key), chatState(history.Chat).Text)
	for _, m := range history.Messages {
		notes := []string{m.ID}
		if m.Imported {
			notes = append(notes, "imported")
		}
		if m.Delivery != "" && m.Delivery != "delivered" {
			notes = append(notes, string(m.Delivery))
		}
		if m.Status != "" && m.Status != codexsup.Completed {
			notes = append(notes, strings.TrimSuffix(string(m.Status)+": "+m.Failure, ": "))
		}
		entryView{out: out}.message(m.Role == "user", " · "+console.Line(strings.Join(notes, " · ")), m.Text)
	}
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

type releaseCommand struct {
	Target oneChat `embed:""`
}

func (c *releaseCommand) Run(ctx context.Context, a *app) error {
	service, key, err := c.Target.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	handoff, err := service.Release(ctx, key)
	if err != nil {
		return err
	}
	return a.print(handoff, func() {
		a.hint("The Chat's thread is free. Carry on in Codex with:")
		a.Out.Printf("%s\n", handoff.Command)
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
