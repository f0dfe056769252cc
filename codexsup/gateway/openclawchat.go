package gateway

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/mirror"
)

var eventChat = event("chat", nil)

const (
	maxRunTimeout      = 30 * 24 * time.Hour
	defaultChatHistory = 200
	maxChatHistory     = 1000
)

// chatRun is a turn as OpenClaw names it. Its id is the idempotency key.
type chatRun struct {
	chatRef
	RunID string `json:"runId"`
}

type chatSendParams struct {
	chatRef
	Message        string    `json:"message"`
	IdempotencyKey string    `json:"idempotencyKey"`
	TimeoutMs      int64     `json:"timeoutMs"`
	Attachments    jsonx.Raw `json:"attachments"`
}

type chatSendResult struct {
	RunID  string `json:"runId"`
	Status string `json:"status"`
}

var chatSend = writing("chat.send", func(_ context.Context, c *call, p chatSendParams) (chatSendResult, error) {
	for range jsonx.Scan(p.Attachments).Elements() {
		return chatSendResult{}, codexsup.ErrInvalidArgument.Errorf("a message cannot have attachments; put the file in the Chat's folder and name it")
	}
	// OpenClaw's clients count on the turn even if they hang up at once.
	s := c.server
	turn, err := c.sup.Send(s.life, p.Key, codexsup.Input{Text: p.Message, IdempotencyKey: p.IdempotencyKey})
	if err != nil {
		return chatSendResult{}, err
	}
	run := chatRun{p.chatRef, turn.ID()}
	if _, running := s.runs.LoadOrStore(run, nil); running {
		return chatSendResult{run.RunID, "in_flight"}, nil
	}
	c.after = func() { s.spawn(func() { s.narrate(run, turn, milliseconds(p.TimeoutMs, maxRunTimeout)) }) }
	return chatSendResult{run.RunID, "started"}, nil
}).leniently().withMessage()

type chatEvent struct {
	chatRun
	Seq          int          `json:"seq"`
	State        string       `json:"state"`
	DeltaText    string       `json:"deltaText,omitzero"`
	Replace      bool         `json:"replace,omitzero"`
	Message      *chatMessage `json:"message,omitzero"`
	ErrorMessage string       `json:"errorMessage,omitzero"`
}

type chatMessage struct {
	Role string `json:"role"`
	// Content is a string for a user, and a list of textPart for the assistant.
	Content any   `json:"content"`
	Time    int64 `json:"timestamp"`
}

type textPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func messageOf(role, text string, time int64) *chatMessage {
	if role == mirror.User {
		return &chatMessage{role, text, time}
	}
	return &chatMessage{role, []textPart{{"text", text}}, time}
}

// narrate tells everyone who may read Chats how a turn goes.
func (s *server) narrate(run chatRun, turn codexsup.Turn, timeout time.Duration) {
	if timeout > 0 {
		defer time.AfterFunc(timeout, func() {
			if err := turn.Interrupt(s.life); err != nil {
				s.opts.Logger.Warn("a turn outlasts its timeout", "chat", run.Key, "error", err)
			}
		}).Stop()
	}
	reads := func(o *operator) bool { return o.server == s && o.sup.Caller().Can(codexsup.ScopeRead) }
	seq, item := 0, ""
	for event, err := range relay.Fit(turn.Events(s.life)) {
		out := chatEvent{chatRun: run}
		switch {
		case err != nil:
			out.State, out.ErrorMessage = "error", codexsup.AsError(err).Message
		case event.Type == codexsup.EventDelta && event.ThreadID == "" && event.Text != "":
			out.State, out.DeltaText, out.Replace = "delta", event.Text, item != "" && item != event.ItemID
			item = event.ItemID
		case event.Type != codexsup.EventDone:
			continue
		case event.Status == codexsup.Completed:
			out.State, out.Message = "final", messageOf(mirror.Assistant, event.Text, time.Now().UnixMilli())
		case event.Status == codexsup.Interrupted:
			out.State = "aborted"
		default:
			out.State, out.ErrorMessage = "error", cmp.Or(event.Error, codexsup.ErrTurnFailed).Message
		}
		if out.State != "delta" {
			// First, so that a repeat which is told "in_flight" still hears the end.
			s.runs.Delete(run)
		}
		seq++
		out.Seq = seq
		s.mu.Lock()
		s.announce(eventChat, &out, reads)
		s.mu.Unlock()
	}
}

type chatAbortResult struct {
	done
	Aborted bool     `json:"aborted"`
	RunIDs  []string `json:"runIds"`
}

// The scope is named because a Chat with no turn has nothing that would ask for it.
var _ = writing("chat.abort", func(ctx context.Context, c *call, p chatRun) (chatAbortResult, error) {
	result := chatAbortResult{done: done{true}}
	turn, err := c.sup.Attach(ctx, p.Key, "")
	if errors.Is(err, codexsup.ErrNotFound) || err == nil && p.RunID != "" && p.RunID != turn.ID() {
		return result, nil
	} else if err != nil {
		return result, err
	}
	result.Aborted, result.RunIDs = true, []string{turn.ID()}
	return result, turn.Interrupt(ctx)
}, codexsup.ScopeWrite).leniently()

type chatHistoryParams struct {
	chatRef
	Limit int `json:"limit"`
	// Offset counts back from the newest message.
	Offset int `json:"offset"`
}

type chatHistoryResult struct {
	chatRef
	SessionID  string         `json:"sessionId"`
	Messages   []*chatMessage `json:"messages"`
	HasMore    bool           `json:"hasMore"`
	NextOffset int            `json:"nextOffset,omitzero"`
}

var chatHistory = reading("chat.history", func(ctx context.Context, c *call, p chatHistoryParams) (chatHistoryResult, error) {
	if p.Limit < 0 || p.Limit > maxChatHistory || p.Offset < 0 {
		return chatHistoryResult{}, codexsup.ErrInvalidArgument.Errorf("the limit is from 1 to %d, and the offset is not negative", maxChatHistory)
	}
	history, err := c.sup.History(ctx, p.Key, "")
	if err != nil {
		return chatHistoryResult{}, err
	}
	end := max(0, len(history.Messages)-p.Offset)
	start := max(0, end-cmp.Or(p.Limit, defaultChatHistory))
	start = end - fitting(end-start, func(i int) codexsup.Message { return history.Messages[end-1-i] })
	result := chatHistoryResult{chatRef: p.chatRef, SessionID: sessionID(history.Chat), HasMore: start > 0}
	if result.HasMore {
		result.NextOffset = len(history.Messages) - start
	}
	for _, m := range history.Messages[start:end] {
		result.Messages = append(result.Messages, messageOf(m.Role, m.Text, m.Time))
	}
	return result, nil
}).leniently()
