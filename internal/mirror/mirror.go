// Package mirror projects native turns onto the bounded, visible history of a
// Chat. Reasoning, tool activity, attachments and their paths never pass.
package mirror

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/textx"
)

// The bounds of a mirror.
const (
	MaxMessages     = 200
	MaxBytes        = 512 << 10
	MaxMessageBytes = 64 << 10
)

// The roles of a message.
const (
	User      = "user"
	Assistant = "assistant"
)

const truncated = "\n\n[Message truncated]"

// Message is one visible message with its provenance.
type Message struct {
	Role, Text string
	Turn, Item string
	// ClientID is the id that the sender of a user message gave it.
	ClientID string
	// Steered marks a user message that did not begin its turn.
	Steered bool
	// Status and Failure are those of the turn.
	Status, Failure string
	// Time is in Unix seconds.
	Time int64
}

// Visible returns a turn's messages in order, whole. A proposed plan is one of
// the assistant's.
func Visible(turn appserver.Turn) []Message {
	var messages []Message
	begun := false
	for _, item := range turn.Items {
		if item.Type != appserver.ItemUserMessage && item.Type != appserver.ItemAgentMessage && item.Type != appserver.ItemPlan {
			continue
		}
		steered := begun
		begun = true
		detail, err := item.Detail()
		if err != nil {
			continue
		}
		m := Message{Role: Assistant, Text: detail.Text, Turn: turn.ID, Item: item.ID, Status: turn.Status, Time: max(turn.StartedAt, turn.CompletedAt)}
		if item.Type == appserver.ItemUserMessage {
			m.Role, m.Text, m.ClientID, m.Steered, m.Time = User, UserText(detail.Content), detail.ClientID, steered, turn.StartedAt
		}
		if turn.Error != nil {
			m.Failure = turn.Error.Reason()
		}
		if strings.TrimSpace(m.Text) != "" {
			messages = append(messages, m)
		}
	}
	return messages
}

// UserText joins a user message's parts, with a placeholder for each attachment.
func UserText(parts []appserver.Part) string {
	lines := make([]string, len(parts))
	for i, part := range parts {
		switch part.Type {
		case "text":
			lines[i] = part.Text
		case "image", "localImage":
			lines[i] = "[Image attachment]"
		case "audio", "localAudio":
			lines[i] = "[Audio attachment]"
		case "skill":
			lines[i] = "$" + part.Name
		case "mention":
			lines[i] = "@" + part.Name
		default:
			lines[i] = "[Attachment]"
		}
	}
	return strings.Join(lines, "\n")
}

// Builder gathers the newest messages that fit. Its zero value is empty.
type Builder struct {
	newestFirst []Message
	bytes       int
	full        bool
}

// Add takes the next older turn, and reports whether there is room for more.
// The mirror has no gap: it ends at the first message that does not fit.
func (b *Builder) Add(turn appserver.Turn) (room bool) {
	for _, m := range slices.Backward(Visible(turn)) {
		m.Text = textx.Clip(m.Text, MaxMessageBytes, truncated)
		if b.full = b.full || b.bytes+len(m.Text) > MaxBytes; b.full {
			break
		}
		b.newestFirst = append(b.newestFirst, m)
		b.bytes += len(m.Text)
		b.full = len(b.newestFirst) == MaxMessages
	}
	return !b.full
}

// Messages returns the mirror, oldest first.
func (b *Builder) Messages() []Message {
	messages := slices.Clone(b.newestFirst)
	slices.Reverse(messages)
	return messages
}
