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
		mark = "$ "
	}
	v.out.Paint(console.Yellow, "%s", mark)
	v.out.Printf("%s\n", v.out.Fit(cmp.Or(entry.Title, entry.Type), 2))
}

func (v entryView) toolEnd(entry codexsup.Entry) {
	if entry.Status != "declined" {
		v.excerpt(entry.Diff, console.DiffLook)
	}
	v.excerpt(entry.Text, console.Dim.Look)
	if entry.Status == "failed" || entry.Status == "declined" {
		v.out.Paint(console.Red, "  %s\n", entry.Status)
	}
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
