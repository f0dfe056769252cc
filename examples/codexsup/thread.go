package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// oneThread is the arguments of a command on one thread.
type oneThread struct {
	Thread string `arg:"" help:"A thread's id, or the short form that the table shows."`
	Place  place  `embed:""`
}

func (t oneThread) connect(ctx context.Context, a *app) (codexsup.Service, codexsup.Ref, error) {
	if strings.TrimSpace(t.Thread) == "" {
		return nil, codexsup.Ref{}, errBlankThread
	}
	service, err := t.Place.connect(ctx, a, codexsup.ScopeWrite)
	return service, t.Place.ref(t.Thread), err
}

var errBlankThread = usage("the thread id is blank; `codexsup sessions` shows the ids")

type transcriptCommand struct {
	Target oneThread `embed:""`
	Limit  *int      `placeholder:"N" help:"Turns on the page, 1 to 20 (default: 20)."`
	Cursor string    `placeholder:"CURSOR" help:"Go on to older turns."`
	Full   bool      `help:"Show reasoning, and all of each tool's output."`
}

func (c *transcriptCommand) Run(ctx context.Context, a *app) error {
	page := codexsup.Page{Cursor: c.Cursor}
	if c.Limit != nil {
		if page.Limit = *c.Limit; page.Limit < 1 {
			return usage("--limit is 1 or more")
		}
	}
	service, ref, err := c.Target.connect(ctx, a)
	if err != nil {
		return err
	}
	transcript, err := service.Transcript(ctx, ref, page)
	if err != nil {
		return suggestHost(ctx, service, ref, err)
	}
	return a.print(transcript, func() { c.show(a, transcript) })
}

func (c *transcriptCommand) show(a *app, t codexsup.Transcript) {
	a.Out.Paint(console.Bold, "%s", console.Line(cmp.Or(t.Name, "(untitled)")))
	a.Out.Paint(console.Dim, " · %s\n", console.Line(t.ThreadID))
	view := entryView{out: a.Out, full: c.Full}
	for _, turn := range slices.Backward(t.Turns) {
		for _, item := range turn.Items {
			view.show(codexsup.Describe(item))
		}
		switch {
		case turn.Unfinished():
			a.Out.Paint(console.Yellow, "\n(not finished)\n")
		case turn.Error != nil:
			a.Out.Paint(console.Red, "\n(failed: %s)\n", console.Line(turn.Error.Message))
		case turn.Status != appserver.TurnCompleted:
			a.Out.Paint(console.Yellow, "\n(%s)\n", console.Line(turn.Status))
		}
	}
	if t.NextCursor != "" {
		args := withFlags([]string{"transcript", c.Target.Thread}, "--host", c.Target.Place.Host, "--agent", c.Target.Place.Agent)
		if c.Limit != nil {
			args = append(args, "--limit", strconv.Itoa(*c.Limit))
		}
		a.hint("\nOlder turns: %s", a.next(withFlags(args, "--cursor", t.NextCursor)...))
	}
}

type followCommand struct {
	Target oneThread `embed:""`
}

func (c *followCommand) Run(ctx context.Context, a *app) error {
	service, ref, err := c.Target.connect(ctx, a)
	if err != nil {
		return err
	}
	// A quiet thread has no first event to wait for.
	a.deadline.stop()
	a.Status("Following. Ctrl-C ends it.")
	view := newEventView(a, a.Out)
	for event, err := range service.Follow(ctx, ref) {
		if err != nil {
			return a.unlessStopped(err)
		}
		if err := view.print(event); err != nil {
			return err
		}
	}
	return nil
}
