package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupChats, 20, "history", "Show a Chat's messages.", &historyCommand{})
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
