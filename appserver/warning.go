package appserver

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// warning has the members of every notification that may warn.
type warning struct {
	Message   string   `json:"message"`
	Summary   string   `json:"summary"`
	Details   string   `json:"details"`
	Path      string   `json:"path"`
	Name      string   `json:"name"`
	Status    string   `json:"status"`
	Error     string   `json:"error"`
	FromModel string   `json:"fromModel"`
	ToModel   string   `json:"toModel"`
	Reason    string   `json:"reason"`
	Checks    []string `json:"verifications"`
	Buffering bool     `json:"showBufferingUi"`
	Folders   []string `json:"samplePaths"`
}

func (w warning) text() string {
	text := strings.TrimSpace(w.Message + w.Summary + "\n" + w.Details)
	if w.Path != "" && !strings.Contains(text, w.Path) {
		text += " (" + w.Path + ")"
	}
	return text
}

// warnings words each such notification, and gives "" where it is good news.
var warnings = map[string]func(warning) string{
	EventWarning:                          warning.text,
	"configWarning":                       warning.text,
	"deprecationNotice":                   warning.text,
	"guardianWarning":                     warning.text,
	"modelProvider/authRecoveryStarted":   warning.text,
	"modelProvider/authRecoveryCompleted": warning.text,
	"autoApprovalReview/strictReviewRequired": func(warning) string {
		return "This turn's actions now get a stricter automatic review, and may take longer."
	},
	"model/verification": func(w warning) string {
		if len(w.Checks) == 0 {
			return ""
		}
		return "The provider asks that the account be verified (" + strings.Join(w.Checks, ", ") + ")."
	},
	"model/safetyBuffering/updated": func(w warning) string {
		if !w.Buffering {
			return ""
		}
		return "The provider is holding the reply for a safety check."
	},
	"windows/worldWritableWarning": func(w warning) string {
		return strings.TrimSpace("The sandbox cannot protect folders that everyone may write to. " + strings.Join(w.Folders, ", "))
	},
	"model/rerouted": func(w warning) string {
		return fmt.Sprintf("The provider answers with %s in place of %s (%s).", w.ToModel, w.FromModel, w.Reason)
	},
	"mcpServer/startupStatus/updated": func(w warning) string {
		if w.Status != "failed" {
			return ""
		}
		return strings.TrimSpace(fmt.Sprintf("The MCP server %s did not start. %s", w.Name, w.Error))
	},
}

// Warning is what the event warns the person of, or "". It may hold local paths.
func (e Event) Warning() string {
	word := warnings[e.Method]
	if word == nil {
		return ""
	}
	w, err := payload[warning](e)
	if err != nil {
		return "Codex sent a warning that cannot be read (" + e.Method + ")."
	}
	return word(w)
}

const maxEarlyWarnings = 64

// earlyWarnings are the latest that no subscription of their thread has had.
// Codex sends most as it starts or loads a thread, before anyone can subscribe.
type earlyWarnings []queued

func (w *earlyWarnings) keep(q queued) {
	*w = slices.DeleteFunc(*w, func(old queued) bool { return bytes.Equal(old.event.Params, q.event.Params) })
	*w = append(*w, q)
	*w = slices.Delete(*w, 0, max(0, len(*w)-maxEarlyWarnings))
}

// take returns a thread's own warnings, once, and those that name no thread.
func (w *earlyWarnings) take(threadID string) (taken []queued) {
	*w = slices.DeleteFunc(*w, func(q queued) bool {
		if q.event.ThreadID == threadID || q.event.ThreadID == "" {
			taken = append(taken, q)
		}
		return q.event.ThreadID == threadID
	})
	return taken
}
