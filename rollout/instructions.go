package rollout

import (
	"bytes"
	"context"
	"errors"
	"slices"
)

// LastInstruction returns the newest part of a developer message that wanted
// accepts, or "". It looks as far back in the thread's own file as the scan budget allows.
func LastInstruction(ctx context.Context, file File, wanted func(text string) bool) (string, error) {
	return inHome(ctx, file, maxDuration, func(ctx context.Context, h home, name string) (string, error) {
		return read(ctx, h, name, func(l *lines) (string, error) { return l.lastInstruction(file.ThreadID, wanted) })
	})
}

func (l *lines) lastInstruction(threadID string, wanted func(string) bool) (string, error) {
	for line, err := range l.recent(threadID) {
		if err != nil {
			return "", err
		}
		e, err := l.envelope(line)
		if err != nil && !errors.Is(err, ErrMalformed) {
			return "", err
		}
		var message struct {
			Role    string `json:"role"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		}
		if !e.is("response_item") || !bytes.Contains(e.payload, []byte(`"developer"`)) || e.decode(&message) != nil || message.Role != "developer" {
			continue
		}
		for _, part := range slices.Backward(message.Content) {
			if wanted(part.Text) {
				return part.Text, nil
			}
		}
	}
	return "", nil
}
