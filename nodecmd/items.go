package nodecmd

import (
	"cmp"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/textx"
)

const maxItemText = 512 << 10

// ItemPage is a page of a transcript as OpenClaw shows it, newest item first.
type ItemPage struct {
	Items      []Item `json:"items"`
	NextCursor string `json:"nextCursor,omitzero"`
}

// Item is a native item with the text that stands for it.
type Item struct {
	ID string `json:"id"`
	// Type is userMessage, agentMessage, reasoning, toolCall, toolResult or other.
	Type string `json:"type"`
	Text string `json:"text,omitzero"`
	// Raw is the native item. It is left out if no page could hold it.
	Raw       jsonx.Raw `json:"raw,omitzero"`
	Truncated bool      `json:"truncated,omitzero"`
}

func (p *ItemPage) decode(data []byte) error {
	if err := checkList(jsonx.Scan(data), "items", MaxPage, nil); err != nil {
		return err
	}
	return decodeClosed(data, p)
}

func (p *ItemPage) check() error {
	if len(p.Items) > MaxPage {
		return invalid("items has over %d entries", MaxPage)
	}
	err := optional("nextCursor", &p.NextCursor, maxCursor)
	for _, item := range p.Items {
		if item.Raw != nil && item.Raw.Kind() != '{' {
			return invalid("an item's raw is not an object")
		}
		err = cmp.Or(err, within("an item's id", item.ID, maxID), within("an item's type", item.Type, maxStatus), within("an item's text", item.Text, maxItemText))
	}
	return err
}

// project makes an Item of any native item, even one that it cannot read.
func project(native appserver.Item) Item {
	detail, _ := native.Detail()
	item := Item{ID: native.ID, Type: "other", Raw: native.Raw}
	switch native.Type {
	case appserver.ItemUserMessage, appserver.ItemAgentMessage, appserver.ItemReasoning:
		item.Type = native.Type
	case appserver.ItemCommand, appserver.ItemFileChange, "mcpToolCall", "dynamicToolCall", "collabAgentToolCall", "webSearch", "imageView", "imageGeneration":
		item.Type = "toolCall"
		if detail.Result != nil || detail.Output != "" {
			item.Type = "toolResult"
		}
	}
	text := textOf(native.Type, detail)
	item.Text, item.Truncated = textx.Clip(text, maxItemText, "…"), len(text) > maxItemText
	return item
}

func textOf(kind string, detail appserver.ItemDetail) string {
	if kind == appserver.ItemUserMessage {
		return mirror.UserText(detail.Content)
	}
	if text := cmp.Or(detail.Text, detail.Output); text != "" {
		return text
	}
	if detail.Result != nil {
		// Indenting a large, deep value would multiply its size.
		if len(detail.Result) <= 16<<10 {
			if text, err := jsonx.Indent(detail.Result); err == nil {
				return string(text)
			}
		}
		return string(detail.Result)
	}
	changes := make([]string, len(detail.Changes))
	for i, change := range detail.Changes {
		changes[i] = change.Kind + ": " + change.Path
	}
	return cmp.Or(strings.Join(changes, "\n"), detail.Tool, detail.Command, detail.Query)
}
