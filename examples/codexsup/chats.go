package main

import (
	"context"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupChats, 10, "chats", "List the Chats.", &chatsCommand{})
}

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
