package main

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/model"
)

// traces is where one message is found afterwards.
type traces struct {
	inChat, inThread, replies int
	delivery                  model.Delivery
}

// audit holds what each sender was told against its Chat and its native thread.
func (l *load) audit(ctx context.Context) (violations []string, err error) {
	client, err := l.host.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	for _, s := range l.senders {
		history, err := client.History(ctx, s.key, "")
		if err != nil {
			return nil, err
		}
		inThread, err := s.nativeMessages(ctx, history.ThreadID)
		if err != nil {
			return nil, err
		}
		inChat, delivery := map[string]int{}, map[string]model.Delivery{}
		for _, m := range history.Messages {
			inChat[m.Text]++
			delivery[m.Text] = m.Delivery
		}
		for _, m := range s.sent {
			found := traces{inChat[m.text], inThread[m.text], inChat[reply(m.text)], delivery[m.text]}
			if found.inChat == 0 {
				l.count("Messages audited: refused, and in no Chat")
			} else {
				l.count("Messages audited: " + string(found.delivery))
			}
			if fault := m.fault(found); fault != "" {
				violations = append(violations, fmt.Sprintf("%s %s: %+v; its sender's errors were %q", m.text, fault, found, m.told))
			}
		}
	}
	return violations, nil
}

// fault is empty if the sender, the Chat and the thread agree.
func (m *message) fault(found traces) string {
	switch {
	case max(found.inChat, found.inThread, found.replies) > 1:
		return "is doubled"
	case m.garbled != "":
		return m.garbled
	case m.completed && (found.delivery != model.Delivered || found.replies == 0):
		return "completed, but the Chat does not show that"
	case found.inChat == 0 && (m.started || found.inThread > 0):
		return "is missing from the Chat"
	case found.delivery == model.Delivered && found.inThread == 0:
		return "shows as delivered, but is not in the thread"
	case found.delivery == model.Undelivered && found.inThread > 0:
		return "shows as undelivered, but is in the thread"
	case found.delivery == model.InFlight:
		return "was never settled"
	}
	return ""
}

// nativeMessages counts each user message of a thread, through a Codex of its own.
func (s *sender) nativeMessages(ctx context.Context, threadID string) (map[string]int, error) {
	conn, err := appserver.Dial(ctx, s.home.Options())
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	thread, err := conn.ReadThread(ctx, threadID)
	if err != nil {
		return nil, err
	}
	// The rollout is what the model gets. After a kill, Codex's turns can show less.
	rollout, err := os.ReadFile(thread.Path)
	counts := map[string]int{}
	for line := range bytes.Lines(rollout) {
		var record struct {
			Payload struct {
				Role    string `json:"role"`
				Content []struct {
					Text string `json:"text"`
				} `json:"content"`
			} `json:"payload"`
		}
		if jsonx.Unmarshal(line, &record) == nil && record.Payload.Role == "user" {
			for _, part := range record.Payload.Content {
				counts[part.Text]++
			}
		}
	}
	return counts, err
}
