package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupThreads, 30, "transcript", "Read a thread.", &transcriptCommand{})
}

type transcriptCommand struct {
	Target   oneTarget `embed:""`
	Turn     string    `placeholder:"ID" help:"End the page with this turn, as search names it."`
	Limit    *int      `placeholder:"N" help:"Turns on the page, 1 to 20 (default: 20)."`
	Cursor   string    `placeholder:"CURSOR" help:"Go on to older turns."`
	All      bool      `help:"Page to the thread's first turn."`
	Full     bool      `help:"Show reasoning, and all of each tool's output."`
	Markdown bool      `help:"Write Markdown, to keep or share."`
}

type transcriptResult struct {
	codexsup.Transcript
	// TooLarge counts the turns that --all had to leave out.
	TooLarge int `json:"tooLarge,omitzero"`
}

func (c *transcriptCommand) Run(ctx context.Context, a *app) error {
	// Only a person is shown the opening line in place of a title.
	page := codexsup.Page{Cursor: c.Cursor, Turn: c.Turn, Row: !a.JSON && (a.brief() || c.Markdown)}
	switch {
	case c.Limit != nil && *c.Limit < 1:
		return usage("--limit is 1 or more")
	case c.Turn != "" && (c.All || c.Cursor != ""):
		return usage("--turn picks one page, so it goes with neither --all nor --cursor")
	case c.Markdown && a.JSON:
		return usage("give --markdown or --json, not both")
	case c.Limit != nil:
		page.Limit = *c.Limit
	}
	service, ref, err := c.Target.thread(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	var result transcriptResult
	if c.All {
		result, err = readAllTurns(ctx, a, service, ref, page)
	} else {
		result.Transcript, err = service.Transcript(ctx, ref, page)
	}
	if err != nil {
		return err
	}
	return a.print(result, func() {
		if c.Markdown {
			markdownView{a.Out, c.Full}.transcript(result.Transcript)
		} else {
			c.show(a, result.Transcript)
		}
		if result.TooLarge > 0 {
			a.warn("\nLeft out: %s over 20 MiB, which only Codex can show.", count(result.TooLarge, "turn"))
		}
		c.showOtherPages(a, result.Transcript)
	})
}

func readAllTurns(ctx context.Context, a *app, service codexsup.Service, ref codexsup.Ref, page codexsup.Page) (all transcriptResult, _ error) {
	all.Turns = []appserver.Turn{}
	for seen := map[string]bool{}; !seen[page.Cursor]; a.deadline.start() {
		seen[page.Cursor] = true
		next, err := service.Transcript(ctx, ref, page)
		switch {
		case errors.Is(err, codexsup.ErrTooLarge):
			all.TooLarge++
			next.NextCursor = codexsup.AsError(err).NextCursor
		case err != nil:
			return all, err
		case all.ThreadID == "":
			all.ThreadID, all.Name, all.Session = next.ThreadID, next.Name, next.Session
			ref.ThreadID, page.Row = cmp.Or(next.ThreadID, ref.ThreadID), false
		}
		all.Turns, page.Cursor = append(all.Turns, next.Turns...), next.NextCursor
		if page.Cursor == "" {
			return all, nil
		}
		a.Status("%s so far", count(len(all.Turns), "turn"))
	}
	return all, codexsup.ErrUnavailable.Errorf("the thread's pages go round in a circle; restart Codex on its host")
}

// headline is a thread's title, or else its opening line.
func headline(t codexsup.Transcript) string {
	session := codexsup.Session{Name: t.Name}
	if t.Session != nil {
		session.Opening = t.Session.Opening
	}
	return console.Line(title(session).Text)
}

// ending says how a turn ended, unless it was completed.
func ending(turn appserver.Turn) (string, console.Style) {
	switch {
	case turn.Unfinished():
		return "not finished", console.Yellow
	case turn.Error != nil:
		return "failed: " + console.Line(turn.Error.Message), console.Red
	case turn.Status != appserver.TurnCompleted:
		return console.Line(turn.Status), console.Yellow
	}
	return "", console.Plain
}

func (c *transcriptCommand) show(a *app, t codexsup.Transcript) {
	a.Out.Paint(console.Bold, "%s", headline(t))
	a.Out.Paint(console.Dim, " · %s\n", console.Line(t.ThreadID))
	view := entryView{out: a.Out, full: c.Full}
	for i, turn := range slices.Backward(t.Turns) {
		if i == 0 && c.Turn != "" {
			a.Out.Paint(console.Bold, "\n── turn %s ──\n", console.Line(a.turnID(turn.ID)))
		}
		for _, item := range turn.Items {
			view.show(codexsup.Describe(item))
		}
		if text, style := ending(turn); text != "" {
			a.Out.Paint(style, "\n(%s)\n", text)
		}
	}
}

func (c *transcriptCommand) showOtherPages(a *app, t codexsup.Transcript) {
	args := withFlags([]string{"transcript", c.Target.Target}, "--host", c.Target.Place.Host, "--agent", c.Target.Place.Agent)
	if c.Limit != nil {
		args = append(args, "--limit", strconv.Itoa(*c.Limit))
	}
	if c.Markdown {
		args = append(args, "--markdown")
	}
	gap := "\n"
	if t.NextCursor != "" {
		a.hint("\nOlder turns: %s", a.next(withFlags(args, "--cursor", t.NextCursor)...))
		gap = ""
	}
	if t.Newer != "" {
		a.hint("%sNewer turns: %s", gap, a.next(withFlags(args, "--turn", a.turnID(t.Newer))...))
	}
}

func (a *app) turnID(id string) string {
	if a.brief() {
		return codexsup.ShortTurnID(id)
	}
	return id
}
