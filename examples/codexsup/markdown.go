package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// markdownView writes a transcript as Markdown. Messages are that already, and all else stays text.
type markdownView struct {
	out  *console.Stream
	full bool
}

func plainInMarkdown(text string) string {
	var out strings.Builder
	for _, r := range console.Line(text) {
		if strings.ContainsRune("\\`*_[]<>#&~|", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func (v markdownView) transcript(t codexsup.Transcript) {
	v.out.Printf("# %s\n\nThread %s\n", plainInMarkdown(headline(t)), plainInMarkdown(t.ThreadID))
	speaker := ""
	for _, turn := range slices.Backward(t.Turns) {
		for _, item := range turn.Items {
			entry, by := codexsup.Describe(item), "Codex"
			if entry.Type == appserver.ItemReasoning && (!v.full || entry.Text == "") {
				continue
			}
			if entry.Type == appserver.ItemUserMessage {
				by, speaker = "You", ""
			}
			if by != speaker {
				v.out.Printf("\n## %s\n", by)
			}
			speaker = by
			v.entry(entry)
		}
		if text, _ := ending(turn); text != "" {
			v.out.Printf("\n*(%s)*\n", plainInMarkdown(text))
		}
	}
}

func (v markdownView) entry(entry codexsup.Entry) {
	switch entry.Type {
	case appserver.ItemUserMessage, appserver.ItemAgentMessage, "plan":
		v.out.Printf("\n%s\n", withFenceClosed(strings.TrimRight(entry.Text, "\n")))
		return
	case appserver.ItemReasoning:
		v.out.Printf("\n> %s\n", strings.ReplaceAll(strings.TrimSpace(entry.Text), "\n", "\n> "))
		return
	case appserver.ItemCommand:
		v.fenced("console", "$ "+codexsup.Script(entry.Title)+"\n"+v.folded(entry.Text))
	default:
		v.out.Printf("\n**%s**\n", plainInMarkdown(cmp.Or(entry.Title, entry.Type)))
		v.fenced("diff", v.folded(entry.Diff))
		v.fenced("text", v.folded(entry.Text))
	}
	if entry.Status == "failed" || entry.Status == "declined" {
		v.out.Printf("\n*(%s)*\n", entry.Status)
	}
}

func (v markdownView) folded(text string) string {
	const shown = 40
	lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1
	if v.full || lines <= shown {
		return text
	}
	return strings.Join(strings.SplitN(text, "\n", shown+1)[:shown], "\n") + "\n… " + count(lines-shown, "more line")
}

// fenced uses a fence that is longer than any in the text.
func (v markdownView) fenced(language, text string) {
	if text == "" {
		return
	}
	fence := "```"
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return r != '`' }) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	v.out.Printf("\n%s%s\n%s\n%s\n", fence, language, strings.TrimRight(text, "\n"), fence)
}

// withFenceClosed keeps a message that was cut off in a code block from swallowing those after it.
func withFenceClosed(text string) string {
	open := ""
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
			continue
		}
		switch rest := strings.TrimLeft(line, line[:1]); {
		case open == "" && !strings.Contains(rest, "`"):
			open = strings.TrimSuffix(line, rest)
		case rest == "" && strings.HasPrefix(line, open):
			open = ""
		}
	}
	if open != "" {
		return text + "\n" + open
	}
	return text
}
