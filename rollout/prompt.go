package rollout

import (
	"context"
	"errors"
)

// TurnsWithPrompt returns the turns in which the model has text from the user,
// newest first. It looks as far back in the thread's own file as the scan budget
// allows, and not at the turn after or any before it.
//
// Codex writes a prompt here before anywhere else, so after a crash this knows
// of one that the thread's list of turns does not show.
func TurnsWithPrompt(ctx context.Context, file File, text, after string) ([]string, error) {
	return inHome(ctx, file, maxDuration, func(ctx context.Context, h home, name string) ([]string, error) {
		return read(ctx, h, name, func(l *lines) ([]string, error) { return l.turnsWithPrompt(file.ThreadID, text, after) })
	})
}

func (l *lines) turnsWithPrompt(threadID, text, after string) (turns []string, err error) {
	prompted := false
	for line, err := range l.recent(threadID) {
		if err != nil {
			return nil, err
		}
		var record struct {
			Turn    string `json:"turn_id"`
			Role    string `json:"role"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		}
		switch e, err := l.envelope(line); {
		case errors.Is(err, ErrMalformed):
			// A crash tore this line, and the next turn's start may be lost in it.
			prompted = false
		case err != nil:
			return nil, err
		case e.isEvent("task_started"):
			if e.decode(&record) == nil && record.Turn == after {
				return turns, nil
			}
			if prompted && record.Turn != "" {
				turns = append(turns, record.Turn)
			}
			prompted = false
		case e.is("response_item") && e.decode(&record) == nil && record.Role == "user" && len(record.Content) > 0:
			// Any images come before the text.
			prompted = prompted || record.Content[len(record.Content)-1].Text == text
		}
	}
	return turns, nil
}
