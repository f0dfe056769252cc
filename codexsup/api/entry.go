package api

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/mirror"
)

// Entry is a native item in the form in which a person reads it.
type Entry struct {
	ID string `json:"id"`
	// Type is Codex's: "userMessage", "agentMessage", "reasoning",
	// "commandExecution", "fileChange", and others, some of them yet to come.
	Type string `json:"type"`
	// Title is one line about a tool's work, such as its command.
	Title string `json:"title,omitzero"`
	// Text is a message, or a tool's output.
	Text string `json:"text,omitzero"`
	// Diff is a file change as a unified diff.
	Diff string `json:"diff,omitzero"`
	// Status is a tool's: "inProgress", "completed", "failed" or "declined".
	Status string `json:"status,omitzero"`
}

// Describe makes an Entry of any item. One that it cannot read keeps its type.
func Describe(item appserver.Item) Entry {
	entry := Entry{ID: item.ID, Type: item.Type}
	detail, err := item.Detail()
	if err != nil {
		return entry
	}
	entry.Status = detail.Status
	if item.Type == appserver.ItemUserMessage {
		entry.Text = mirror.UserText(detail.Content)
		return entry
	}
	entry.Text = cmp.Or(detail.Text, detail.Output)
	if entry.Text == "" && len(detail.Result) > 0 && detail.Result.Kind() != 'n' {
		entry.Text = detail.Result.String()
	}
	entry.Title = cmp.Or(detail.Command, strings.TrimPrefix(detail.Server+"."+detail.Tool, "."), detail.Query)

	var diff strings.Builder
	for _, change := range detail.Changes {
		entry.Title = strings.TrimPrefix(entry.Title+", "+change.Kind+" "+change.Path, ", ")
		writeDiff(&diff, change)
	}
	entry.Diff = diff.String()
	return entry
}

// writeDiff marks the lines of an added or deleted file, for which Codex gives
// the bare content.
func writeDiff(out *strings.Builder, change appserver.FileChange) {
	from, to, mark := change.Path, change.Path, ""
	switch change.Kind {
	case "add":
		from, mark = "/dev/null", "+"
	case "delete":
		to, mark = "/dev/null", "-"
	}
	fmt.Fprintf(out, "--- %s\n+++ %s\n", from, to)
	for line := range strings.Lines(change.Diff) {
		out.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
}
