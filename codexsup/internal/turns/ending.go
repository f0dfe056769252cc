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
	for _, step := range steps {
		m := row
		m.Text, m.Item, m.Phase, m.Partial = step.Text, step.ID, step.Phase, step.Partial
		switch {
		case step.Type == appserver.ItemUserMessage:
			m.Role, m.Send, m.Steered = mirror.User, step.Send, len(rows) > 0
			rows = append(rows, m)
		case step.IsMessage():
			// Codex drops a reply that it asks the model for again.
			if strings.TrimSpace(m.Text) != "" && (!m.Partial || e.Status != api.Completed) {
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
