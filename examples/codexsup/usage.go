package main

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupThreads, 25, "usage", "Count the tokens used, on every host.", &usageCommand{})
}

type usageCommand struct {
	By    codexsup.Grouping `placeholder:"WHAT" help:"A row for each day, project, model or thread (default: day)."`
	Since since             `placeholder:"WHEN" help:"Count from a date, or within an age such as 12h, 7d or 2w."`
	Place place             `embed:""`
}

// firstIndexTimeout lets the largest homes be read once.
const firstIndexTimeout = 30 * time.Minute

func (c *usageCommand) Run(ctx context.Context, a *app) error {
	from, err := c.Since.seconds(time.Now())
	if err != nil {
		return err
	}
	defer collectEarly()()
	service, err := c.Place.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	a.deadline.allow(firstIndexTimeout)
	a.deadline.start()
	if c.By == "" {
		c.By = codexsup.ByDay
	}
	q := codexsup.UsageQuery{Agent: c.Place.Agent, By: c.By, Since: from}
	if c.Place.Host != "" {
		q.HostIDs = []string{c.Place.Host}
	}
	a.Status("Counting. The first time, this reads every thread.")
	report, err := service.Usage(ctx, q)
	if err != nil {
		return err
	}
	return a.print(report, func() {
		c.show(a, report.Rows)
		for _, id := range slices.Sorted(maps.Keys(report.Errors)) {
			a.warn("%s was not counted: %s", console.Line(a.hostID(id)), console.Line(report.Errors[id].Message))
		}
	})
}

func (c *usageCommand) show(a *app, rows []codexsup.UsageRow) {
	if len(rows) == 0 {
		a.hint("Codex has recorded no use of tokens.")
		return
	}
	cells := func(key string, row codexsup.UsageRow, style console.Style) []console.Cell {
		return []console.Cell{
			{Text: key, Style: style}, {Text: a.tokens(row.Input), Style: style}, {Text: a.tokens(row.Cached), Style: style},
			{Text: a.tokens(row.Output), Style: style}, {Text: row.Name, Style: console.Dim},
		}
	}
	var (
		table [][]console.Cell
		total codexsup.UsageRow
	)
	for _, row := range rows {
		total.Add(row)
		key := row.Key
		switch c.By {
		case codexsup.ByThread:
			key = a.threadID(key)
		case codexsup.ByProject:
			key = a.folder(key)
		}
		table = append(table, cells(key, row, console.Plain))
	}
	a.Out.Table([]console.Column{
		{Title: strings.ToUpper(string(c.By)), Least: 24, KeepEnd: true},
		{Title: "INPUT", Right: true}, {Title: "CACHED", Right: true}, {Title: "OUTPUT", Right: true},
		{Title: "TITLE", Least: 16, Optional: true},
	}, append(table, cells("Total", total, console.Bold)))
}

// tokens groups the digits on a screen.
func (a *app) tokens(n int64) string {
	text := strconv.FormatInt(n, 10)
	for at := len(text) - 3; at > 0 && a.brief(); at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}
