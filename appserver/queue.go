package appserver

import "context"

// Queued is a message that waits to become a turn.
type Queued struct {
	ID, ClientID string
	Text         string
	Images       int
}

type queuedSubmission struct {
	ID       string      `json:"id"`
	ClientID string      `json:"clientUserMessageId"`
	Input    []inputPart `json:"input"`
}

func (s queuedSubmission) describe() Queued {
	q := Queued{ID: s.ID, ClientID: s.ClientID}
	var texts []Part
	for _, part := range s.Input {
		if part.Text != nil {
			texts = append(texts, Part{Type: part.Type, Text: *part.Text})
		} else if part.Type == "image" || part.Type == "localImage" {
			q.Images++
		}
	}
	q.Text = joinText(texts)
	return q
}

// ListQueue returns the waiting messages of a stored thread, loaded or not, in the order they will run.
func (c *Conn) ListQueue(ctx context.Context, threadID string) ([]Queued, error) {
	submissions, err := listAll[queuedSubmission](ctx, c, "thread/queue/list", listParams{ThreadID: threadID})
	var queue []Queued
	for _, s := range submissions {
		queue = append(queue, s.describe())
	}
	return queue, err
}

// AddToQueue stores a message, and needs no writer lock. Whichever process has
// the thread loaded, now or next, runs it once the thread is idle, with the
// thread's last settings. Codex requires a clientID. The images are data URLs.
func (c *Conn) AddToQueue(ctx context.Context, fence Fence, threadID, text, clientID string, images ...string) (Queued, error) {
	var result struct {
		Added queuedSubmission `json:"queuedSubmission"`
	}
	err := c.Write(ctx, fence, "thread/queue/add", struct {
		ThreadID string      `json:"threadId"`
		ClientID string      `json:"clientUserMessageId"`
		Input    []inputPart `json:"input"`
	}{threadID, clientID, inputOf(text, images)}, &result)
	return result.Added.describe(), err
}

// DeleteFromQueue withdraws a message by its [Queued.ID], and reports whether it was still waiting.
func (c *Conn) DeleteFromQueue(ctx context.Context, fence Fence, threadID, id string) (bool, error) {
	var result struct {
		Deleted bool `json:"deleted"`
	}
	err := c.Write(ctx, fence, "thread/queue/delete", struct {
		ThreadID string `json:"threadId"`
		ID       string `json:"queuedSubmissionId"`
	}{threadID, id}, &result)
	return result.Deleted, err
}

// StartQueue runs the first waiting message of a loaded thread. After an interrupt the queue waits for this.
func (c *Conn) StartQueue(ctx context.Context, fence Fence, threadID string) (Turn, error) {
	var turn Turn
	err := c.write(ctx, fence, "thread/queue/start", threadRef{threadID}, turnInto(&turn))
	return turn, err
}
