package appserver

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// The types of common items. Others pass through under Codex's names.
const (
	ItemUserMessage  = "userMessage"
	ItemAgentMessage = "agentMessage"
	ItemPlan         = "plan" // the answer of a turn in Plan mode
	ItemReasoning    = "reasoning"
	ItemCommand      = "commandExecution"
	ItemFileChange   = "fileChange"
)

// The phases of an agent message. Many models give none.
const (
	PhaseCommentary    = "commentary"
	PhasePartialAnswer = "partial_answer"
	PhaseFinalAnswer   = "final_answer"
)

// Item is one step of a turn. It encodes as Raw.
type Item struct {
	Type, ID string
	// Raw shares the memory of the whole page: clone it to keep one item for long.
	Raw jsonx.Raw
}

// ItemDetail holds the members of the common items. Those that an item lacks are zero.
type ItemDetail struct {
	ClientID string
	// Text is an agent message with any questions that it puts, a plan, a review,
	// the text parts of a user message or of a hook's, or a reasoning summary.
	Text, Phase          string
	Command, Cwd, Output string
	Status               string
	Tool, Server, Query  string
	ExitCode             *int
	Content              []Part
	Changes              []FileChange
	Arguments, Result    jsonx.Raw // of a tool call
	Error                string    // why a tool call failed
	// Path is an image that was viewed or made, or the name of a spawned agent.
	Path string
	// Prompt is what a spawned agent or an image generator was given.
	Prompt string
}

// Part is a piece of a message. It leaves out an attachment's path and data.
type Part struct{ Type, Text, Name string }

// FileChange is an edit to one file. Kind is add, delete or update, and an update may move the file.
type FileChange struct{ Path, Kind, Diff, MovePath string }

// MarshalJSON returns Raw.
func (i Item) MarshalJSON() ([]byte, error) { return i.Raw.MarshalJSON() }

// UnmarshalJSON decodes an item in Codex's form.
func (i *Item) UnmarshalJSON(data []byte) error { return unmarshalBy(scanItem, data, i) }

func scanItem(s *jsonx.Scanner) (item Item) {
	item.Raw = s.Span(func() {
		for name := range s.Members() {
			switch string(name) {
			case "type":
				item.Type = s.Text()
			case "id":
				item.ID = s.Text()
			}
		}
	})
	return item
}

// Detail decodes the item. A member of an unexpected shape reads as zero.
func (i Item) Detail() (ItemDetail, error) {
	var d ItemDetail
	var summary []Part
	var asked []string
	s := jsonx.Scan(i.Raw)
	for name := range s.Members() {
		switch string(name) {
		case "clientId":
			d.ClientID = s.Text()
		case "text", "review":
			d.Text = s.Text()
		case "questions":
			asked = scanQuestions(s)
		case "path", "savedPath", "agentPath":
			d.Path = s.Text()
		case "prompt", "revisedPrompt":
			d.Prompt = s.Text()
		case "error":
			d.Error = textAt(s, "message")
		case "phase":
			d.Phase = s.Text()
		case "command":
			d.Command = s.Text()
		case "cwd":
			d.Cwd = s.Text()
		case "aggregatedOutput":
			d.Output = s.Text()
		case "status":
			d.Status = s.Text()
		case "tool", "name":
			d.Tool = s.Text()
		case "server":
			d.Server = s.Text()
		case "query":
			d.Query = s.Text()
		case "exitCode":
			if s.Peek() != 'n' {
				d.ExitCode = new(int(s.Int()))
			}
		case "content":
			d.Content = scanParts(s)
		case "summary", "fragments":
			summary = scanParts(s)
		case "changes":
			d.Changes = scanChanges(s)
		case "arguments":
			d.Arguments = s.Raw()
		case "result", "contentItems", "output":
			if s.Peek() != 'n' && i.Type != "imageGeneration" { // whose result is the image's bytes
				d.Result = s.Raw()
			}
		}
	}
	if err := s.Err(); err != nil {
		return ItemDetail{}, fmt.Errorf("cannot read item %s: %w", i.ID, err)
	}
	if i.Type == ItemUserMessage {
		summary = d.Content
	}
	d.Text = cmp.Or(d.Text, joinText(summary))
	for _, line := range asked {
		if !strings.Contains(d.Text, strings.TrimPrefix(line, "- ")) {
			d.Text = strings.TrimSpace(d.Text + "\n" + line)
		}
	}
	return d, nil
}

// scanQuestions gives each question and each of its options as a line of Markdown.
func scanQuestions(s *jsonx.Scanner) (lines []string) {
	for range s.Elements() {
		title := len(lines)
		lines = append(lines, "")
		for name := range s.Members() {
			switch string(name) {
			case "title":
				lines[title] = s.Text()
			case "options":
				for range s.Elements() {
					lines = append(lines, "- "+s.Text())
				}
			}
		}
	}
	return lines
}

func scanParts(s *jsonx.Scanner) (parts []Part) {
	for range s.Elements() {
		if s.Peek() == '"' {
			parts = append(parts, Part{Type: "text", Text: s.Text()})
			continue
		}
		part := Part{Type: "text"}
		scanTexts(s, map[string]*string{"type": &part.Type, "text": &part.Text, "name": &part.Name})
		parts = append(parts, part)
	}
	return parts
}

func scanChanges(s *jsonx.Scanner) (changes []FileChange) {
	for range s.Elements() {
		var change FileChange
		for name := range s.Members() {
			switch string(name) {
			case "path":
				change.Path = s.Text()
			case "diff":
				change.Diff = s.Text()
			case "kind":
				scanTexts(s, map[string]*string{"type": &change.Kind, "move_path": &change.MovePath})
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// scanTexts reads the named members of an object.
func scanTexts(s *jsonx.Scanner, members map[string]*string) {
	for name := range s.Members() {
		if text := members[string(name)]; text != nil {
			*text = s.Text()
		}
	}
}

func joinText(parts []Part) string {
	var texts []string
	for _, part := range parts {
		if part.Type == "text" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}
