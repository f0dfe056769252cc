package turns

import (
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
)

// Ending is how a turn ended.
type Ending struct {
	api.Result
	Failure string
}

func (e Ending) Event() api.Event {
	event := api.Event{Type: api.EventDone, Status: e.Status, Text: e.Text}
	if e.Status == api.Failed {
		event.Error = api.ErrTurnFailed.Errorf("%s%s", explain.TurnFailed, e.Failure)
	}
	return event
}
