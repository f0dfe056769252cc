package rollout

import "context"

// Prompts is what the model has from the user in one turn.
type Prompts struct {
	Turn  string
	Texts []string // newest first
}

// LastPrompts reads the newest turn of a thread's own file, and gives the zero
// value if it has none.
//
// Codex writes a prompt here before anywhere else, so after a crash this knows
// of one that the thread's list of turns does not show.
func LastPrompts(ctx context.Context, file File) (Prompts, error) {
	return inHome(ctx, file, maxDuration, func(ctx context.Context, h home, name string) (Prompts, error) {
		return read(ctx, h, name, func(l *lines) (Prompts, error) { return l.lastPrompts(file.ThreadID) })
	})
}

func (l *lines) lastPrompts(threadID string) (Prompts, error) {
	_, headEnd, err := l.head(threadID)
	if err != nil {
		return Prompts{}, err
	}
	var texts []string
	for end, floor := l.text.Size(), l.text.Size()-maxScan; end > headEnd; {
		line, err := l.upTo(end, floor)
		if err != nil {
			return Prompts{}, err
		}
		e, err := l.envelope(line)
		if err != nil {
			return Prompts{}, err
		}
		var record struct {
			Turn    string `json:"turn_id"`
			Role    string `json:"role"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		}
		switch {
		case e.isEvent("task_started"):
			err := e.decode(&record)
			return Prompts{record.Turn, texts}, err
		case e.is("response_item") && e.decode(&record) == nil && record.Role == "user" && len(record.Content) == 1:
			texts = append(texts, record.Content[0].Text)
		}
		end = line.start - 1
	}
	return Prompts{}, nil
}
