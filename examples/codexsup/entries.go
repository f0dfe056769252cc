package main

import (
	"cmp"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// entryView prints the items of turns for a person.
type entryView struct {
	out  *console.Stream
	full bool
}

// Unless it is asked for whole, a tool's output is folded to this much.
const (
	foldedLines = 8
	foldedWidth = 400
)

func (v entryView) show(entry codexsup.Entry) {
	switch entry.Type {
	case appserver.ItemUserMessage, appserver.ItemAgentMessage:
		v.message(entry.Type == appserver.ItemUserMessage, "", entry.Text)
	case appserver.ItemReasoning:
		if v.full && entry.Text != "" {
			v.out.Paint(console.Dim, "\nReasoning\n")
			v.out.Quote(entry.Text, console.Dim.Look)
		}
	default:
		v.out.Printf("\n")
		v.toolStart(entry)
		v.toolEnd(entry)
	}
}

func (v entryView) message(fromUser bool, note, text string) {
	if fromUser {
		v.out.Paint(console.Cyan, "\nYou")
	} else {
		v.out.Paint(console.Green, "\nCodex")
	}
	v.out.Paint(console.Dim, "%s\n", note)
	v.out.Printf("%s", text)
	v.out.EndLine()
}

func (v entryView) toolStart(entry codexsup.Entry) {
	mark := "• "
	if entry.Type == appserver.ItemCommand {
		mark, entry.Title = "$ ", codexsup.Script(entry.Title)
	}
	v.out.Paint(console.Yellow, "%s", mark)
	v.out.Printf("%s\n", v.out.Fit(cmp.Or(entry.Title, entry.Type), 2))
}

func (v entryView) toolEnd(entry codexsup.Entry) {
	if entry.Status != "declined" {
		v.excerpt(entry.Diff, console.DiffLook)
	}
	v.excerpt(entry.Text, console.Dim.Look)
	switch {
	case entry.Status == "failed" && entry.ExitCode != 0:
		v.out.Paint(console.Red, "  failed with status %d\n", entry.ExitCode)
	case entry.Status == "failed", entry.Status == "declined":
		v.out.Paint(console.Red, "  %s\n", entry.Status)
	case entry.Status == "unknown":
		v.out.Paint(console.Yellow, "  how it ended is not known\n")
	}
}

var causeTexts = map[codexsup.Cause]string{
	codexsup.CauseStopped:  "it was stopped",
	codexsup.CauseShutdown: "the process that ran it was ended",
	codexsup.CauseLost:     "the process that ran it, or its Codex, was lost",
}

// end tells of a turn that did not complete.
func (v entryView) end(status codexsup.Status, cause codexsup.Cause, failure string) {
	style := console.Yellow
	switch status {
	case "", codexsup.Completed:
		return
	case codexsup.Failed:
		style = console.Red
	}
	v.out.Paint(style, "(%s)\n", console.Line(joinWords(": ", string(status), cmp.Or(failure, causeTexts[cause], string(cause)))))
}

func (v entryView) excerpt(text string, look func(string) console.Style) {
	if v.full {
		v.out.Quote(text, look)
		return
	}
	lines := 0
	for line := range strings.Lines(text) {
		if lines++; lines > foldedLines {
			continue
		}
		if len(line) > foldedWidth {
			line = strings.ToValidUTF8(line[:foldedWidth], "") + "…"
		}
		v.out.Quote(line, look)
	}
	if lines > foldedLines {
		v.out.Paint(console.Dim, "  … %s\n", count(lines-foldedLines, "more line"))
	}
}
