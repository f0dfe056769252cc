package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupLive, 10, "status", "Show what waits for you, what is working and what has lately ended.", &statusCommand{})
}

type statusCommand struct {
	Watch bool  `help:"Then print each change as it happens."`
	Place place `embed:""`
}

func (c *statusCommand) Run(ctx context.Context, a *app) error {
	a.deadline.allow(listTimeout)
	service, err := c.Place.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	q := codexsup.StatusQuery{Agent: c.Place.Agent, HostIDs: c.Place.hostIDs()}
	if c.Watch {
		return a.unlessStopped(c.watch(ctx, a, service, q))
	}
	overview, err := service.Status(ctx, q)
	if err != nil {
		return err
	}
	// With nothing else to show, silence about the main host would read as "all is well".
	for _, failure := range overview.Errors {
		if len(overview.Items) == 0 && failure.HostID == cmp.Or(c.Place.Host, codexsup.LocalHost) {
			return failure.Error
		}
	}
	return a.print(overview, func() { c.show(a, overview) })
}

func (c *statusCommand) watch(ctx context.Context, a *app, service codexsup.Service, q codexsup.StatusQuery) error {
	var before *codexsup.Overview
	for overview, err := range service.WatchStatus(ctx, q) {
		if err != nil {
			return err
		}
		a.deadline.stop()
		err = a.printLine(overview, func() {
			if before != nil {
				c.showChanges(a, *before, overview)
				return
			}
			c.show(a, overview)
			a.hint("Watching for changes. Ctrl-C ends it.")
		})
		if before = &overview; err != nil {
			return err
		}
	}
	return nil
}

var workStyles = map[codexsup.WorkState]console.Style{
	codexsup.WorkWaiting: console.Yellow, codexsup.WorkWorking: console.Green, codexsup.WorkFailed: console.Red, codexsup.WorkUnknown: console.Dim,
}

func (c *statusCommand) show(a *app, overview codexsup.Overview) {
	columns := []console.Column{
		{Title: "STATE"}, {Title: "SINCE"}, {Title: "TARGET"}, {Title: "TITLE", Least: 20}, {Title: "DOING", Least: 34},
		{Title: "FOLDER", Least: 16, KeepEnd: true, Optional: true},
	}
	elsewhere := slices.ContainsFunc(overview.Items, onOtherHost)
	if elsewhere {
		columns = slices.Insert(columns, 3, console.Column{Title: "HOST", Least: 16})
	}
	var rows [][]console.Cell
	for _, work := range overview.Items {
		row := []console.Cell{
			{Text: string(work.State), Style: workStyles[work.State]}, {Text: a.moment(time.Unix(work.Since, 0))},
			{Text: a.workTarget(work), Style: console.Cyan}, title(codexsup.Session{Name: work.Name}), {Text: doing(work)},
			{Text: a.folder(work.Cwd), Style: console.Dim},
		}
		if elsewhere {
			host := console.Cell{Text: "local", Style: console.Dim}
			if onOtherHost(work) {
				host = console.Cell{Text: cmp.Or(work.HostLabel, a.hostID(work.HostID))}
			}
			row = slices.Insert(row, 3, host)
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		a.Out.Table(columns, rows)
	} else {
		a.Out.Printf("Nothing waits or works, and nothing has ended in the last hour.\n")
	}
	for _, failure := range overview.Errors {
		a.warnOfHost(failure)
	}
	if len(rows) > 0 && overview.Items[0].State == codexsup.WorkWaiting {
		a.hintAtAnswer(overview.Items[0])
	}
}

func (c *statusCommand) showChanges(a *app, before, now codexsup.Overview) {
	for _, work := range now.Changed {
		text := a.workTarget(work)
		if onOtherHost(work) {
			text += " on " + cmp.Or(work.HostLabel, a.hostID(work.HostID))
		}
		text += " · " + title(codexsup.Session{Name: work.Name}).Text + " · " + doing(work)
		a.printTimed(workStyles[work.State], string(work.State), len(codexsup.WorkFinished), text)
		if work.State == codexsup.WorkWaiting {
			a.hintAtAnswer(work)
		}
	}
	for _, failure := range failuresBeyond(now, before) {
		a.warnOfHost(failure)
	}
	for _, failure := range failuresBeyond(before, now) {
		a.hint("%s is back.", console.Line(failure.Label))
	}
}

// failuresBeyond gives the hosts that have failed in one overview and not in the other.
func failuresBeyond(one, other codexsup.Overview) []codexsup.HostFailure {
	return slices.DeleteFunc(slices.Clone(one.Errors), func(failure codexsup.HostFailure) bool {
		return slices.ContainsFunc(other.Errors, func(f codexsup.HostFailure) bool { return f.HostID == failure.HostID })
	})
}

func (a *app) warnOfHost(failure codexsup.HostFailure) {
	a.warn("%s is left out: %s", console.Line(failure.Label), console.Line(failure.Error.Message))
}

func (a *app) hintAtAnswer(work codexsup.Work) {
	args := []string{"attach", a.workTarget(work)}
	if onOtherHost(work) {
		args = append(args, "--host", work.HostID)
	}
	if work.Joinable || work.SessionKey != "" {
		a.hint("Answer it with: %s", a.next(args...))
	}
}

// onOtherHost leaves out a Chat in an agent's own home, which is on this machine and found by its key.
func onOtherHost(work codexsup.Work) bool {
	return work.HostID != codexsup.LocalHost && (work.SessionKey == "" || strings.HasPrefix(work.HostID, codexsup.NodeHostPrefix))
}

// workTarget is what the other commands take for the item.
func (a *app) workTarget(work codexsup.Work) string {
	if work.SessionKey != "" && !work.Joinable {
		return a.chatKey(work.SessionKey)
	}
	return a.threadID(work.ThreadID)
}

func doing(work codexsup.Work) string {
	switch {
	case work.Detail == "":
		return work.Doing
	case work.Doing == string(work.State):
		return work.Detail
	}
	return fmt.Sprintf("%s: %s", work.Doing, work.Detail)
}
