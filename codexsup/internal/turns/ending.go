package turns

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
)

// The statuses of a tool call that has not ended: in a turn that runs, and in one
// that is over.
const (
	InProgress = "inProgress"
	Unknown    = "unknown"
)

// Ending is how a turn ended.
type Ending struct {
	api.Result
	Failure string
}

// EndingOf is what a turn's stored messages say of its end.
func EndingOf(rows []store.Message) Ending {
	last := rows[len(rows)-1]
	return Ending{api.Result{Status: api.Status(last.Status), Cause: api.Cause(last.Cause), Text: AnswerIn(rows)}, last.Failure}
}

// Event is the turn's last event.
func (e Ending) Event() api.Event {
	event := api.Event{Type: api.EventDone, Status: e.Status, Cause: e.Cause, Text: e.Text}
	if e.Status == api.Failed {
		event.Error = api.ErrTurnFailed.Errorf("%s%s", explain.TurnFailed, e.Failure)
	}
	return event
}

// Rows makes the log's messages of a turn that ended in this way.
func (e Ending) Rows(turn string, steps []Step) (rows []store.Message) {
	row := store.Message{Role: mirror.Assistant, Turn: turn, Status: string(e.Status), Cause: string(e.Cause), Failure: e.Failure}
	for i, step := range steps {
		m := row
		m.Text, m.Item, m.Phase, m.Partial = step.Text, step.ID, step.Phase, step.Partial
		switch {
		case step.Type == appserver.ItemUserMessage:
			m.Role, m.Send, m.Steered = mirror.User, step.Send, len(rows) > 0
			rows = append(rows, m)
		case step.IsMessage():
			// Codex drops a reply that it asks the model for again. Where a steer is
			// the reason, the user has read it and answered it.
			if strings.TrimSpace(m.Text) != "" && (!m.Partial || e.Status != api.Completed || steered(steps, i)) {
				rows = append(rows, m)
			}
		case len(rows) > 0 || step.Type != "contextCompaction":
			if len(rows) == 0 {
				rows = append(rows, row) // a turn of Codex's own may begin with a tool call
			}
			if step.Status == InProgress && e.Status != api.Completed {
				step.Status = Unknown
			}
			rows[len(rows)-1].Work = append(rows[len(rows)-1].Work, step.Entry)
		}
	}
	return rows
}

// steered reports whether a user's message follows a step.
func steered(steps []Step, i int) bool {
	return i+1 < len(steps) && steps[i+1].Type == appserver.ItemUserMessage
}

// WithSteered puts each reply that a steer cut short, which only a witness of
// the turn saw, before that steer in the steps that Codex has kept.
func WithSteered(kept, witnessed []Step) []Step {
	for i, step := range witnessed {
		if !step.Partial || !steered(witnessed, i) {
			continue
		}
		steer := witnessed[i+1]
		at := slices.IndexFunc(kept, func(s Step) bool { return s.ID == steer.ID || s.Send != "" && s.Send == steer.Send })
		if at > 0 && (kept[at-1].Type != step.Type || !strings.HasPrefix(kept[at-1].Text, step.Text)) {
			kept = slices.Insert(kept, at, step)
		}
	}
	return kept
}

// AnswerIn is a turn's last reply, after the parts of the answer that led up to it.
func AnswerIn(rows []store.Message) string {
	var parts []string
	for _, m := range slices.Backward(rows) {
		if m.Role != mirror.Assistant || m.Partial {
			continue
		}
		if len(parts) == 0 || m.Phase == appserver.PhasePartialAnswer {
			parts = append(parts, m.Text)
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts, "\n\n")
}
