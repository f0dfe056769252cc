package threadfile

import (
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

const (
	kindMeta      = "session_meta"
	kindTurn      = "turn_context"
	kindItem      = "response_item"
	kindCompacted = "compacted"
	kindEvent     = "event_msg"

	eventSettings = "thread_settings_applied"
	eventItem     = "item_completed"
	eventStarted  = "task_started"
	eventComplete = "task_complete"
	eventPrompt   = "user_message"
	eventRollback = "thread_rolled_back"
	eventTokens   = "token_count"
)

// role is what a record is for.
type role int

const (
	unknown  role = iota
	forModel      // it is in the model's input, until a compaction replaces it
	forView       // it makes the turns that people see
	setting       // it gives the thread a policy, goal, tool or the like, or is bookkeeping
)

// Only the kinds and events named here travel, so that whatever a later Codex
// comes to obey in a rollout is left behind.
var (
	kindRoles = map[string]role{
		kindCompacted: forModel, "inter_agent_communication": forModel, "inter_agent_communication_metadata": forModel,
		kindMeta: setting, kindTurn: setting, "world_state": setting, "dynamic_tools_updated": setting,
		"token_usage_record": setting, "security_risk_score": setting, "id_allocation": setting,
	}
	viewEvents = []string{
		eventItem, eventTokens, eventStarted, eventComplete, eventPrompt, eventRollback, "turn_started", "turn_complete", "turn_aborted",
		"agent_message", "agent_reasoning", "agent_reasoning_raw_content", "context_compacted", "patch_apply_end", "mcp_tool_call_end",
		"web_search_end", "image_generation_end", "entered_review_mode", "exited_review_mode", "sub_agent_activity", "exec_command_end", "error",
	}
	settingEvents = []string{eventSettings, "thread_goal_updated", "thread_name_updated"}
	// Any other item is only ever sent to the model, so a newer kind passes through.
	settingItems = []string{"", "additional_tools", "configuration_update", "compaction_trigger", "ghost_snapshot"}
)

func roleOf(record *rollout.Record) role {
	switch {
	case record.Kind == kindItem && slices.Contains(settingItems, record.Event),
		record.Kind == kindEvent && slices.Contains(settingEvents, record.Event):
		return setting
	case record.Kind == kindItem:
		return forModel
	case record.Kind == kindEvent && slices.Contains(viewEvents, record.Event):
		return forView
	}
	return kindRoles[record.Kind]
}

// compaction is the part of a compacted record that travels. The rest restores
// tools and settings, and tells the approval reviewer what the user has allowed.
type compaction struct {
	Message  string       `json:"message"`
	History  *[]jsonx.Raw `json:"replacement_history,omitzero"`
	Metadata []jsonx.Raw  `json:"replacement_history_metadata,omitzero"` // one for each item
}

// edit replaces each item of the history, and removes those that change gives nil for.
func (c *compaction) edit(change func(itemType string, item jsonx.Raw) jsonx.Raw) {
	if c.History == nil {
		return
	}
	var items, metadata []jsonx.Raw
	for i, item := range *c.History {
		var head struct {
			Type string `json:"type"`
		}
		if jsonx.Unmarshal(item, &head) != nil || slices.Contains(settingItems, head.Type) {
			continue
		}
		if item = change(head.Type, item); item != nil {
			if items = append(items, item); len(c.Metadata) == len(*c.History) {
				metadata = append(metadata, c.Metadata[i])
			}
		}
	}
	c.History, c.Metadata = &items, metadata
}

func unchanged(_ string, item jsonx.Raw) jsonx.Raw { return item }

// carried returns a record's payload without what must not travel, and with
// each of the model's items changed. It is nil if nothing is left.
func carried(record *rollout.Record, change func(itemType string, item jsonx.Raw) jsonx.Raw) jsonx.Raw {
	switch {
	case record.Kind == kindItem:
		return change(record.Event, record.Payload)
	case record.Kind == kindCompacted:
		var c compaction
		if jsonx.Unmarshal(record.Payload, &c) != nil {
			return nil
		}
		c.edit(change)
		return encode(c)
	case record.Kind == kindEvent && record.Event == eventTokens:
		return without(record.Payload, "rate_limits") // They are the account's.
	}
	return record.Payload
}
