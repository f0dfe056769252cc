package threadfile

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

// speaker is whom an item of the model's input is from.
type speaker int

const (
	other speaker = iota // the model, a tool, or a program that gave instructions
	user                 // or another agent, whose message counts as the user's
	codex                // a note on the surroundings
)

// Codex sends these notes in the user's name, and knows them again by their
// text. Only older versions roll back, so no newer note is needed here.
var (
	noteTags = []string{
		"# AGENTS.md instructions", "<user_instructions>", "<environment_context>", "<skill>", "<user_shell_command>", "<turn_aborted>",
		"<subagent_notification>", "<hook_prompt", "<codex_internal_context", "<goal_context>", "<recommended_plugins>", "<external_",
	}
	noteWarnings = []string{
		"Warning: apply_patch was requested via ", "Warning: The maximum number of unified exec processes", "Warning: Your account was flagged",
	}
)

// speakerOf tells whom the current record is from, and is told whether a turn is running.
func speakerOf(r *rollout.Records, inTurn bool) speaker {
	record := r.Record()
	if record.Kind == "inter_agent_communication" || record.Event == "agent_message" {
		return user
	}
	if record.Event != "message" {
		return other
	}
	role := jsonx.MemberText(record.Payload, "role")
	if role != "user" && (role != "developer" || !inTurn) {
		return other
	}
	parts := jsonx.Scan(jsonx.Member(record.Payload, "content"))
	for range parts.Elements() {
		text := strings.TrimSpace(jsonx.MemberText(parts.Raw(), "text"))
		opens := func(opening string) bool { return strings.HasPrefix(text, opening) }
		tagged := strings.HasSuffix(text, ">") || r.Abridge(text) != text
		if tagged && (role == "developer" || slices.ContainsFunc(noteTags, opens)) || slices.ContainsFunc(noteWarnings, opens) {
			return codex
		}
	}
	if role == "user" {
		return user
	}
	return other
}
