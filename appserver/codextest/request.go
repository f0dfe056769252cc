package codextest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Request is what Codex sent to the model.
type Request struct {
	Model       string
	Input       []Message // every message, Codex's own context included
	Tools       []string  // the names on offer; one in a namespace is "namespace.name"
	ToolOutputs []string  // the results of all the thread's tool calls, oldest first
	AfterTool   bool      // the input ends with a tool's result
	Effort      string    // of reasoning
	Header      http.Header
	Body        []byte
}

// Message is one message of a model's input.
type Message struct {
	Role   string // user, assistant or developer
	Text   string
	Images []string // URLs
}

// Texts returns the text of each message with that role, oldest first.
func (r Request) Texts(role string) []string {
	var texts []string
	for _, message := range r.Input {
		if message.Role == role {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

// UserText returns the text of the last user message.
func (r Request) UserText() string {
	for _, message := range slices.Backward(r.Input) {
		if message.Role == "user" {
			return message.Text
		}
	}
	return ""
}

// Count returns how often text occurs in the input's messages.
func (r Request) Count(text string) int {
	n := 0
	for _, message := range r.Input {
		n += strings.Count(message.Text, text)
	}
	return n
}

type offeredTool struct {
	Name  string        `json:"name"`
	Tools []offeredTool `json:"tools"`
}

func parseRequest(body []byte) (Request, error) {
	var wire struct {
		Model     string        `json:"model"`
		Input     []item        `json:"input"`
		Tools     []offeredTool `json:"tools"`
		Reasoning struct {
			Effort string `json:"effort"`
		} `json:"reasoning"`
	}
	if err := jsonx.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	request := Request{Model: wire.Model, Effort: wire.Reasoning.Effort, Body: body}
	for _, input := range wire.Input {
		request.AfterTool = strings.HasSuffix(input.Type, "_call_output")
		switch {
		case request.AfterTool:
			request.ToolOutputs = append(request.ToolOutputs, outputText(input.Output))
		case input.Role != "":
			request.Input = append(request.Input, joinParts(input.Role, input.Content))
		}
	}
	for _, tool := range wire.Tools {
		for _, member := range tool.Tools {
			request.Tools = append(request.Tools, tool.Name+"."+member.Name)
		}
		if tool.Name != "" && len(tool.Tools) == 0 {
			request.Tools = append(request.Tools, tool.Name)
		}
	}
	return request, nil
}

// outputText reads a tool's result, which is a string or a list of parts.
func outputText(output jsonx.Raw) string {
	var text string
	if jsonx.Unmarshal(output, &text) == nil {
		return text
	}
	var parts []part
	if jsonx.Unmarshal(output, &parts) == nil {
		return joinParts("", parts).Text
	}
	return string(output)
}

func joinParts(role string, parts []part) Message {
	message := Message{Role: role}
	var texts []string
	for _, p := range parts {
		if p.ImageURL != "" {
			message.Images = append(message.Images, p.ImageURL)
		} else {
			texts = append(texts, p.Text)
		}
	}
	message.Text = strings.Join(texts, "\n")
	return message
}

// Image is a picture of one grey pixel, as a data URL.
const Image = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
