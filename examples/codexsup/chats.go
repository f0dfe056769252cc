package main

import (
	"context"
	"fmt"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/internal/catalog"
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
	{Title: "MODEL", Least: 12, Optional: true},
	{Title: "POLICY", Least: 15, Optional: true},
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
	return a.print(chatsResult{chats}, func() { a.showChats(chats, a.openings(ctx, service, chats)) })
}

// openings gives a terminal the first line of the latest untitled Chats, by key.
func (a *app) openings(ctx context.Context, service codexsup.Service, chats []codexsup.Chat) map[string]string {
	const most = 20
	found := map[string]string{}
	for _, chat := range chats {
		if chat.Title != "" || !a.brief() || len(found) == most {
			continue
		}
		found[chat.Key] = ""
		// A Chat that cannot be read is still listed.
		if history, _ := service.HistoryPage(ctx, chat.Key, codexsup.HistoryQuery{Oldest: true, Limit: 1}); len(history.Messages) > 0 {
			found[chat.Key] = catalog.Opening(history.Messages[0].Text)
		}
	}
	return found
}

func (a *app) showChats(chats []codexsup.Chat, openings map[string]string) {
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
		key := chat.Key
		if a.brief() && uses[shortKey(key)] == 1 {
			key = shortKey(key)
		}
		rows[i] = []console.Cell{
			{Text: key, Style: console.Cyan}, title(codexsup.Session{Name: chat.Title, Opening: openings[chat.Key]}),
			{Text: a.moment(time.UnixMilli(chat.UpdatedAt))}, chatState(chat), {Text: chat.Model}, policyCell(chat.Policy), {Text: notMain(chat.Agent)},
			{Text: a.threadID(chat.SourceThreadID), Style: console.Dim}, {Text: a.folder(chat.Cwd), Style: console.Dim},
		}
	}
	a.Out.Table(chatColumns, rows)
	for _, chat := range chats {
		if chat.Cause != "" {
			a.warn("%s: %s", shortKey(chat.Key), chat.Cause)
			a.showStep(chat.Next)
		}
	}
}

func policyCell(policy codexsup.Policy) console.Cell {
	if policy.FullAccess || policy.Sandbox == "danger-full-access" {
		return console.Cell{Text: "full access", Style: console.Red}
	}
	return console.Cell{Text: policy.Sandbox}
}

func chatState(chat codexsup.Chat) console.Cell {
	cell := console.Cell{Text: string(chat.State)}
	switch {
	case chat.Waiting > 0:
		cell = console.Cell{Text: "waiting", Style: console.Yellow}
	case chat.Busy:
		cell = console.Cell{Text: "busy", Style: console.Green}
	case chat.Cause != "":
		cell.Style = console.Red
	}
	cell.Text = joinWords(", ", cell.Text, chatKind(chat))
	if chat.Queued > 0 {
		cell.Text += fmt.Sprintf(", %d queued", chat.Queued)
	}
	if chat.Behind > 0 {
		cell.Text += fmt.Sprintf(", %d behind", chat.Behind)
	}
	return cell
}
