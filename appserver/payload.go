package appserver

import (
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Plan is the checklist that the model keeps for a turn.
type Plan struct {
	Explanation string     `json:"explanation,omitzero"`
	Steps       []PlanStep `json:"plan"`
}

// PlanStep is one step. Its status is pending, inProgress or completed.
type PlanStep struct {
	Step   string `json:"step"`
	Status string `json:"status"`
}

// TokenUsage is what a thread has used in all, and in its latest model request.
type TokenUsage struct {
	Total         Tokens `json:"total"`
	Last          Tokens `json:"last"`                        // its total is how full the context is
	ContextWindow int64  `json:"modelContextWindow,omitzero"` // 0 if unknown
}

// Tokens is a count of tokens. Input includes CachedInput, and Output includes ReasoningOutput.
type Tokens struct {
	Total           int64 `json:"totalTokens"`
	Input           int64 `json:"inputTokens"`
	CachedInput     int64 `json:"cachedInputTokens"`
	Output          int64 `json:"outputTokens"`
	ReasoningOutput int64 `json:"reasoningOutputTokens"`
}

// RateLimits is how much of the account's allowance is used. A provider that has none leaves both windows nil.
type RateLimits struct {
	Name      string      `json:"limitName,omitzero"`
	Primary   *RateWindow `json:"primary,omitzero"`
	Secondary *RateWindow `json:"secondary,omitzero"`
	Reached   string      `json:"rateLimitReachedType,omitzero"` // which limit is used up, if any
}

// RateWindow is the use of an allowance over one stretch of time.
type RateWindow struct {
	UsedPercent float64 `json:"usedPercent"`
	Minutes     int64   `json:"windowDurationMins,omitzero"`
	ResetsAt    int64   `json:"resetsAt,omitzero"` // Unix seconds
}

// HookRun is the outcome of one of the user's hooks.
type HookRun struct {
	Event   string      `json:"eventName"` // such as userPromptSubmit or preToolUse
	Status  string      `json:"status"`    // completed, failed, blocked or stopped
	Entries []HookEntry `json:"entries"`
}

// HookEntry is a piece of a hook's output. Its kind is warning, stop, feedback, error, or context for the model.
type HookEntry struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// HookUserPrompt is the [HookRun.Event] of a hook that sees a user's message before the model does.
const HookUserPrompt = "userPromptSubmit"

// Blocked reports whether the hook kept its subject from going ahead.
func (h HookRun) Blocked() bool { return h.Status == "blocked" || h.Status == "stopped" }

// Reason is what the hook said for the person to read.
func (h HookRun) Reason() string {
	var texts []string
	for _, entry := range h.Entries {
		if entry.Kind != "context" {
			texts = append(texts, entry.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Diff decodes an [EventTurnDiff]: all of the turn's patches so far, as one Git diff.
func (e Event) Diff() (string, error) {
	p, err := payload[struct {
		Diff string `json:"diff"`
	}](e)
	return p.Diff, err
}

// Plan decodes an [EventTurnPlan].
func (e Event) Plan() (Plan, error) { return payload[Plan](e) }

// TokenUsage decodes an [EventTokenUsage].
func (e Event) TokenUsage() (TokenUsage, error) {
	p, err := payload[struct {
		Usage TokenUsage `json:"tokenUsage"`
	}](e)
	return p.Usage, err
}

// RateLimits decodes an [EventRateLimits].
func (e Event) RateLimits() (RateLimits, error) {
	p, err := payload[struct {
		Limits RateLimits `json:"rateLimits"`
	}](e)
	return p.Limits, err
}

// Hook decodes an [EventHookCompleted].
func (e Event) Hook() (HookRun, error) {
	p, err := payload[struct {
		Run HookRun `json:"run"`
	}](e)
	return p.Run, err
}

func payload[T any](e Event) (p T, err error) {
	if err = jsonx.Unmarshal(e.Params, &p); err != nil {
		err = fmt.Errorf("cannot read %s: %w", e.Method, err)
	}
	return p, err
}
