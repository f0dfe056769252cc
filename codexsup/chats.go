package codexsup

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

// Chats lists every Chat, the most recently used first.
func (s *Supervisor) Chats(ctx context.Context) ([]Chat, error) {
	if err := s.caller.Require(ScopeRead); err != nil {
		return nil, err
	}
	chats := []Chat{}
	err := s.view(ctx, func(r store.Reader) error {
		records, err := r.Chats()
		for _, record := range records {
			chats = append(chats, s.describe(record))
		}
		return err
	})
	return chats, err
}

// History returns a Chat with its messages after the given one, or with all of
// them for "". It first takes in any turns that another Codex client added to
// the Chat's thread, and settles a message that a crash left in flight. If
// Codex cannot be asked, it returns what the store has.
func (s *Supervisor) History(ctx context.Context, key, afterID string) (History, error) {
	after := parseMessageID(afterID)
	if err := s.caller.Require(ScopeRead); err != nil {
		return History{}, err
	} else if afterID != "" && after == 0 {
		return History{}, ErrInvalidArgument.Errorf("%.80q is not a message id", afterID)
	}
	s.sync(ctx, key)
	history := History{Messages: []Message{}}
	err := s.view(ctx, func(r store.Reader) error {
		record, err := chatIn(r, key)
		if err != nil {
			return err
		}
		history.Chat = s.describe(record)
		messages, err := r.Messages(key, after)
		for _, m := range messages {
			history.Messages = append(history.Messages, Message{
				ID: messageID(m.ID), Role: m.Role, Text: m.Text, Time: m.Time, Imported: m.Imported,
				IdempotencyKey: m.Send, Delivery: m.Delivery, Status: Status(m.Status), Failure: m.Failure,
				CanFork: m.Role == mirror.User && m.Turn != "" && !m.Steered && !record.Route.Remote(),
			})
		}
		return err
	})
	return history, err
}

func (s *Supervisor) sync(ctx context.Context, key string) {
	o, err := s.onChat(ctx, ScopeRead, model.Sync, key)
	if err != nil || o.chat.Thread == "" {
		return
	}
	if err := o.run(); err != nil {
		s.opts.Logger.Debug("the Chat was not brought up to date", "chat", key, "error", err)
	}
}

// view reads the store, and gives an *Error.
func (c *core) view(ctx context.Context, read func(store.Reader) error) error {
	leave, err := c.enter()
	if err != nil {
		return err
	}
	defer leave()
	if err := c.store.View(ctx, read); err != nil {
		return storeError(err)
	}
	return nil
}

func chatIn(r store.Reader, key string) (store.Chat, error) {
	chat, err := r.Chat(key)
	if errors.Is(err, store.ErrNotFound) {
		return chat, refusal(model.NoChat, textx.Clip(key, 200, "…"))
	}
	return chat, err
}

func (c *core) readChat(ctx context.Context, key string) (chat store.Chat, err error) {
	err = c.view(ctx, func(r store.Reader) error {
		chat, err = chatIn(r, key)
		return err
	})
	return chat, err
}

// chat describes a Chat that an operation has just made or changed. The work
// is done, so a caller whose context has ended still hears of it.
func (c *core) chat(key string) (Chat, error) {
	record, err := c.readChat(c.life, key)
	if err != nil {
		return Chat{}, err
	}
	return c.describe(record), nil
}

func (c *core) describe(record store.Chat) Chat {
	claimed := record.Claim.Owner != "" && c.store.Alive(record.Claim.Owner)
	chat := Chat{
		Key: record.Key, Agent: record.Agent, State: record.Standing(claimed), Locked: record.Locked,
		Busy: claimed && !record.Claim.Brief, Title: record.Title, Cwd: record.Cwd,
		SourceThreadID: record.Source, ThreadID: record.Thread, ParentKey: record.Parent, Model: record.Model,
		CreatedAt: record.CreatedAt, UpdatedAt: record.UpdatedAt,
	}
	if chat.State == model.NonReady {
		chat.Cause = nonReadyCause
	}
	if record.Route.Remote() {
		chat.HostID = record.Route.Host
	} else if a, known := c.setup.Load().agents[record.Agent]; known {
		for _, host := range a.hosts {
			if host.homeID == record.Route.Host {
				chat.HostID = host.id
			}
		}
	}
	return chat
}
