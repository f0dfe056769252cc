package main

import (
	"cmp"
	"context"
	"strconv"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupChats, 20, "history", "Show a Chat's messages.", &historyCommand{})
}

// screenMessages is how many messages a terminal gets unless it asks for more.
const screenMessages = 20

type historyCommand struct {
	Target oneChat `embed:""`
	Limit  *int    `xor:"limit" placeholder:"N" help:"Show the newest N messages, 1 to 1000 (default: 20 on a terminal, else all)."`
	Before string  `xor:"before" placeholder:"MESSAGE-ID" help:"Show the page of messages before this one."`
	All    bool    `xor:"limit,before" help:"Show every message."`
	Full   bool    `help:"Show all that is kept of each tool's output."`
}

func (c *historyCommand) Run(ctx context.Context, a *app) error {
	q := codexsup.HistoryQuery{Before: c.Before}
	if c.Limit != nil {
		if q.Limit = *c.Limit; q.Limit < 1 || q.Limit > codexsup.MaxPageMessages {
			return usage("--limit is 1 to %d; --all shows every message", codexsup.MaxPageMessages)
		}
	} else if a.brief() && !a.JSON && !c.All {
		q.Limit = screenMessages
	}
	service, key, err := c.Target.connect(ctx, a, codexsup.ScopeRead)
	if err != nil {
		return err
	}
	var history codexsup.History
	if q == (codexsup.HistoryQuery{}) {
		history, err = service.History(ctx, key, "")
	} else {
		history, err = service.HistoryPage(ctx, key, q)
	}
	if err != nil {
		return err
	}
	return a.print(history, func() {
		a.showHistory(a.Out, history, c.Full)
		if history.More && len(history.Messages) > 0 {
			more := []string{"--before", history.Messages[0].ID}
			if c.Limit != nil {
				more = append(more, "--limit", strconv.Itoa(q.Limit))
			}
			a.hint("\nOlder messages: %s", a.onSubject("history", more...))
		}
	})
}

func (a *app) showHistory(out *console.Stream, history codexsup.History, full bool) {
	out.Paint(console.Bold, "%s", console.Line(cmp.Or(history.Title, "(untitled)")))
	out.Paint(console.Dim, " · %s · %s\n", shortKey(history.Key), chatState(history.Chat).Text)
	a.showFacts(out, history.Chat)
	view := entryView{out: out, full: full}
	// A turn's end is kept with a message, and is shown after the turn's last.
	var ending codexsup.Message
	for _, m := range history.Messages {
		if m.Role == "user" && !m.Steered {
			view.end(ending.Status, ending.Cause, ending.Failure)
			ending = codexsup.Message{}
		}
		if m.Status != "" {
			ending = m
		}
		view.message(m.Role == "user", " · "+console.Line(messageNotes(m)), m.Text)
		for _, work := range m.Work {
			view.show(work)
		}
	}
	view.end(ending.Status, ending.Cause, ending.Failure)
}

func messageNotes(m codexsup.Message) string {
	notes := []string{m.ID}
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(m.Imported, "imported")
	note(m.Steered, "added in mid-turn")
	note(m.Delivery != "delivered", string(m.Delivery))
	note(len(m.Images) > 0, count(len(m.Images), "image"))
	note(m.Partial, "cut short")
	note(m.Shortened, "too long to show whole")
	return joinWords(" · ", notes...)
}
