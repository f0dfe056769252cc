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

// images counts the attachments before it decodes any.
func (p chatSendParams) images() (images []codexsup.Image, err error) {
	s := jsonx.Scan(p.Attachments)
	for range s.Elements() {
		var attachment struct {
			Content []byte `json:"content"`
		}
		if len(images) == codexsup.MaxImages || jsonx.Unmarshal(s.Raw(), &attachment) != nil || len(attachment.Content) == 0 {
			return nil, codexsup.ErrInvalidArgument.Errorf("attachments are up to %d images, each as base64 in content; put any other file in the Chat's folder and name it", codexsup.MaxImages)
		}
		images = append(images, codexsup.Image{Data: attachment.Content})
	}
	return images, nil
}

type chatSendResult struct {
	RunID  string `json:"runId"`
	Status string `json:"status"`
}

var chatSend = writing("chat.send", func(_ context.Context, c *call, p chatSendParams) (chatSendResult, error) {
	images, err := p.images()
	if err != nil {
		return chatSendResult{}, err
	}
	// OpenClaw's clients count on the turn even if they hang up at once.
	s := c.server
	defer s.narration.reserve(p.Key)()
	turn, err := c.sup.Send(s.life, p.Key, codexsup.Input{Text: p.Message, Images: images, IdempotencyKey: p.IdempotencyKey})
	if err != nil {
		return chatSendResult{}, err
	}
	run := chatRun{p.chatRef, turn.ID()}
	if !s.narration.begin(run) {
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
		case event.Status == codexsup.Interrupted && event.Error == nil && event.Cause != codexsup.CauseLost && event.Cause != codexsup.CauseShutdown:
			out.State = "aborted"
		case event.Status == codexsup.Interrupted && event.Error == nil:
			out.State, out.ErrorMessage = "error", "the turn was cut short, and not by a caller: "+string(event.Cause)
		default:
			out.State, out.ErrorMessage = "error", cmp.Or(event.Error, codexsup.ErrTurnFailed).Message
		}
		if out.State != "delta" {
			// First, so that a repeat which is told "in_flight" still hears the end.
			s.narration.end(run)
		}
		seq++
		out.Seq = seq
		s.mu.Lock()
		s.announce(eventChat, &out, s.listens)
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
	_, err = c.sup.Stop(ctx, p.Key)
	return result, err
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

// historyMark is the message at an offset. A connection keeps the one where its
// last page ended, so that the next page need not count from the newest.
type historyMark struct {
	key, before string
	offset      int
}

var _ = reading("chat.history", func(ctx context.Context, c *call, p chatHistoryParams) (chatHistoryResult, error) {
	if p.Limit < 0 || p.Limit > maxChatHistory || p.Offset < 0 {
		return chatHistoryResult{}, codexsup.ErrInvalidArgument.Errorf("the limit is from 1 to %d, and the offset is not negative", maxChatHistory)
	}
	at := historyMark{key: p.Key}
	if last := c.historyMark.Load(); last != nil && last.key == p.Key && last.offset == p.Offset {
		at = *last
	}
	for {
		q := codexsup.HistoryQuery{Before: at.before, Limit: cmp.Or(p.Limit, defaultChatHistory)}
		skipping := at.offset < p.Offset
		if skipping {
			q.Limit = min(p.Offset-at.offset, codexsup.MaxPageMessages)
		}
		page, err := c.historyPage(ctx, p.Key, q)
		if err != nil {
			return chatHistoryResult{}, err
		}
		result := chatHistoryResult{chatRef: p.chatRef, SessionID: sessionID(page.Chat), HasMore: page.More && len(page.Messages) > 0}
		if result.HasMore {
			at = historyMark{p.Key, page.Messages[0].ID, at.offset + len(page.Messages)}
			result.NextOffset = at.offset
		}
		if skipping && result.HasMore {
			continue
		}
		if !skipping {
			c.historyMark.Store(&at)
			for _, m := range page.Messages {
				result.Messages = append(result.Messages, messageOf(m.Role, m.Text, m.Time))
			}
		}
		return result, nil
	}
}).leniently()
