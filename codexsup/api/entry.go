package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/mirror"
)

// Entry is a native item in the form in which a person reads it.
type Entry struct {
	ID string `json:"id"`
	// Type is Codex's: "userMessage", "agentMessage", "reasoning",
	// "commandExecution", "fileChange", and others, some of them yet to come.
	Type string `json:"type"`
	// Title is one line about a tool's work, such as its whole command, which [Script] shortens.
	Title string `json:"title,omitzero"`
	// Input is a tool call's arguments as JSON text, or the prompt of a spawned agent or an image.
	Input string `json:"input,omitzero"`
	// Text is a message, or a tool's output.
	Text string `json:"text,omitzero"`
	// Diff is a file change as a unified diff.
	Diff string `json:"diff,omitzero"`
	// Status is a tool's: "inProgress", "completed", "failed" or "declined".
	Status string `json:"status,omitzero"`
	// ExitCode is that of a command that failed.
	ExitCode int `json:"exitCode,omitzero"`
	// Shortened means that a part of a tool's work was cut. The thread's transcript has all of it.
	Shortened bool `json:"shortened,omitzero"`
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
	entry.Text = cmp.Or(detail.Text, detail.Output, detail.Error, resultText(detail.Result))
	entry.Title, entry.Input = title(item.Type, detail), detail.Prompt
	if arguments := string(detail.Arguments); arguments != "" && arguments != "{}" && arguments != "null" {
		entry.Input = arguments
	}
	if detail.ExitCode != nil {
		entry.ExitCode = *detail.ExitCode
	}
	var diff strings.Builder
	for _, change := range detail.Changes {
		writeDiff(&diff, change)
	}
	entry.Diff = diff.String()
	return entry
}

func title(itemType string, d appserver.ItemDetail) string {
	switch itemType {
	case appserver.ItemFileChange:
		changes := make([]string, len(d.Changes))
		for i, change := range d.Changes {
			changes[i] = change.Kind + " " + change.Path
			if change.MovePath != "" {
				changes[i] = "move " + change.Path + " to " + change.MovePath
			}
		}
		return strings.Join(changes, ", ")
	case "webSearch":
		return strings.TrimSuffix("Search the web: "+d.Query, ": ")
	case "imageView":
		return "View " + d.Path
	case "imageGeneration":
		return strings.TrimSuffix("Make an image: "+d.Path, ": ")
	case "collabAgentToolCall":
		return cmp.Or(agentTitles[d.Tool], "Agents: "+d.Tool)
	case "subAgentActivity":
		return "Agent " + d.Path
	case "hookPrompt":
		return "Message from a hook"
	case "sleep":
		return "Wait"
	case "enteredReviewMode":
		return "Begin a review"
	case "exitedReviewMode":
		return "End the review"
	case "contextCompaction":
		return "Compact the history"
	}
	return cmp.Or(d.Command, strings.TrimPrefix(d.Server+"."+d.Tool, "."), d.Query)
}

var agentTitles = map[string]string{
	"spawnAgent": "Start an agent", "sendInput": "Write to an agent", "resumeAgent": "Resume an agent",
	"wait": "Wait for agents", "closeAgent": "Close an agent",
}

// resultText gives the text parts of a tool's result, and names the others. A result with no parts stays JSON.
func resultText(result JSON) string {
	type part struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	var text string
	var mcp struct {
		Content []part `json:"content"`
	}
	if jsonx.Unmarshal(result, &text) == nil {
		return text
	}
	if jsonx.Unmarshal(result, &mcp) != nil && jsonx.Unmarshal(result, &mcp.Content) != nil || len(mcp.Content) == 0 {
		return string(result)
	}
	lines := make([]string, len(mcp.Content))
	for i, p := range mcp.Content {
		lines[i] = p.Text
		if p.Text == "" && !strings.HasSuffix(strings.ToLower(p.Type), "text") {
			lines[i] = "[" + p.Type + "]"
		}
	}
	return strings.Join(lines, "\n")
}

// writeDiff makes a unified diff of a change. For an added or deleted file
// Codex gives the bare content, and it follows a move with a sentence.
func writeDiff(out *strings.Builder, change appserver.FileChange) {
	body := strings.TrimSuffix(change.Diff, "\n\nMoved to: "+change.MovePath)
	lines := slices.Collect(strings.Lines(body))
	from, to, mark, hunk := change.Path, cmp.Or(change.MovePath, change.Path), "", ""
	switch change.Kind {
	case "add":
		from, mark, hunk = "/dev/null", "+", fmt.Sprintf("@@ -0,0 +1,%d @@\n", len(lines))
	case "delete":
		to, mark, hunk = "/dev/null", "-", fmt.Sprintf("@@ -1,%d +0,0 @@\n", len(lines))
	}
	fmt.Fprintf(out, "--- %s\n+++ %s\n%s", from, to, hunk)
	for _, line := range lines {
		out.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
}
