package threadfile

import (
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const itemCommand = "CommandExecution"

// itemType is the type of the item in an item_completed event.
func itemType(event jsonx.Raw) string {
	if s := jsonx.Scan(event); s.Find("item") {
		return jsonx.MemberText(s.Rest(), "type")
	}
	return ""
}

// renamedItems are the items whose legacy event has the same members.
var renamedItems = map[string]string{
	"FileChange":        "patch_apply_end",
	"WebSearch":         "web_search_end",
	"ImageGeneration":   "image_generation_end",
	"EnteredReviewMode": "entered_review_mode",
	"ExitedReviewMode":  "exited_review_mode",
	"SubAgentActivity":  "sub_agent_activity",
}

// legacyEvents returns the events that show a paginated thread's item in a
// legacy one. A legacy thread has no way to show some, such as commands.
func legacyEvents(completed jsonx.Raw) (events []jsonx.Raw, shown bool) {
	switch kind := itemType(completed); kind {
	case "UserMessage":
		return convertItem(completed, userEvents)
	case "AgentMessage":
		return convertItem(completed, agentEvents)
	case "Reasoning":
		return convertItem(completed, reasoningEvents)
	case "McpToolCall":
		return convertItem(completed, toolCallEvents)
	case "ContextCompaction":
		return []jsonx.Raw{jsonx.Raw(`{"type":"context_compacted"}`)}, true
	case "Plan": // Both modes record it this way.
		return []jsonx.Raw{completed}, true
	default:
		if renamedItems[kind] == "" {
			return nil, false
		}
		return convertItem(completed, renamedEvents)
	}
}

func convertItem[Item any](completed jsonx.Raw, convert func(turnID string, item Item) []jsonx.Raw) ([]jsonx.Raw, bool) {
	var event struct {
		TurnID string `json:"turn_id"`
		Item   Item   `json:"item"`
	}
	if jsonx.Unmarshal(completed, &event) != nil {
		return nil, false
	}
	return convert(event.TurnID, event.Item), true
}

type messageItem struct {
	ClientID string    `json:"client_id"`
	Phase    jsonx.Raw `json:"phase"`
	Content  []struct {
		Type     string `json:"type"`
		Text     string `json:"text"`
		ImageURL string `json:"image_url"`
		Path     string `json:"path"`
	} `json:"content"`
}

func (m messageItem) text() string {
	var text strings.Builder
	for _, part := range m.Content {
		text.WriteString(part.Text)
	}
	return text.String()
}

func userEvents(_ string, item messageItem) []jsonx.Raw {
	event := struct {
		Type        string   `json:"type"`
		ClientID    string   `json:"client_id,omitzero"`
		Message     string   `json:"message"`
		Images      []string `json:"images"`
		LocalImages []string `json:"local_images"`
	}{Type: eventPrompt, ClientID: item.ClientID, Message: item.text()}
	for _, part := range item.Content {
		switch part.Type {
		case "image":
			event.Images = append(event.Images, part.ImageURL)
		case "local_image":
			event.LocalImages = append(event.LocalImages, part.Path)
		}
	}
	return []jsonx.Raw{encode(event)}
}

func agentEvents(_ string, item messageItem) []jsonx.Raw {
	return []jsonx.Raw{encode(struct {
		Type    string    `json:"type"`
		Message string    `json:"message"`
		Phase   jsonx.Raw `json:"phase,omitzero"`
	}{"agent_message", item.text(), item.Phase})}
}

type reasoningItem struct {
	Summary []string `json:"summary_text"`
	Raw     []string `json:"raw_content"`
}

func reasoningEvents(_ string, item reasoningItem) (events []jsonx.Raw) {
	type event struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	for _, text := range item.Summary {
		events = append(events, encode(event{"agent_reasoning", text}))
	}
	for _, text := range item.Raw {
		events = append(events, encode(event{"agent_reasoning_raw_content", text}))
	}
	return events
}

type invocation struct {
	Server    string    `json:"server"`
	Tool      string    `json:"tool"`
	Arguments jsonx.Raw `json:"arguments,omitzero"`
}

type toolCallItem struct {
	ID string `json:"id"`
	invocation
	Duration duration   `json:"duration"`
	Result   *jsonx.Raw `json:"result"`
	Error    struct {
		Message string `json:"message"`
	} `json:"error"`
}

type duration struct {
	Secs  int64 `json:"secs"`
	Nanos int64 `json:"nanos"`
}

func toolCallEvents(turnID string, item toolCallItem) []jsonx.Raw {
	type outcome struct {
		Ok  *jsonx.Raw `json:"Ok,omitzero"`
		Err *string    `json:"Err,omitzero"`
	}
	result := outcome{Ok: item.Result}
	if item.Result == nil {
		result.Err = &item.Error.Message
	}
	return []jsonx.Raw{encode(struct {
		Type       string     `json:"type"`
		CallID     string     `json:"call_id"`
		TurnID     string     `json:"turn_id"`
		Invocation invocation `json:"invocation"`
		Duration   duration   `json:"duration"`
		Result     outcome    `json:"result"`
	}{"mcp_tool_call_end", item.ID, turnID, item.invocation, item.Duration, result})}
}

// renamed is an item or its event: the id has a name of its own in each.
type renamed struct {
	Type    string    `json:"type"`
	ID      string    `json:"id,omitzero"`
	CallID  string    `json:"call_id,omitzero"`
	ItemID  string    `json:"item_id,omitzero"`
	EventID string    `json:"event_id,omitzero"`
	TurnID  string    `json:"turn_id,omitzero"`
	Status  string    `json:"status,omitzero"`
	Success bool      `json:"success"`
	Stdout  string    `json:"stdout"`
	Stderr  string    `json:"stderr"`
	Rest    jsonx.Raw `json:",embed"`
}

func renamedEvents(turnID string, r renamed) []jsonx.Raw {
	r.Type, r.TurnID, r.Success = renamedItems[r.Type], turnID, r.Status == "completed"
	r.ID, r.CallID, r.ItemID, r.EventID = "", r.ID, r.ID, r.ID
	return []jsonx.Raw{encode(r)}
}
