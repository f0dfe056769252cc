package chats

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
)

// Chats serves the Supervisor's method of that name.
func (s *Service) Chats(ctx context.Context) ([]api.Chat, error) {
	if err := s.Caller.Require(api.ScopeRead); err != nil {
		return nil, err
	}
	chats := []api.Chat{}
	err := s.Store.Read(ctx, func(r store.Reader) error {
		records, err := r.Chats()
		for _, record := range records {
			chats = append(chats, s.Driver.Describe(record))
		}
		return err
	})
	return chats, err
}

// History serves the Supervisor's method of that name.
func (s *Service) History(ctx context.Context, key, afterID string) (api.History, error) {
	after := records.ParseMessageID(afterID)
	if err := s.Caller.Require(api.ScopeRead); err != nil {
		return api.History{}, err
	} else if afterID != "" && after == 0 {
		return api.History{}, api.ErrInvalidArgument.Errorf("%.80q is not a message id", afterID)
	}
	s.sync(ctx, key)
	history := api.History{Messages: []api.Message{}}
	err := s.Store.Read(ctx, func(r store.Reader) error {
		record, err := records.ChatIn(r, key)
		if err != nil {
			return err
		}
		history.Chat = s.Driver.Describe(record)
		messages, err := r.Messages(key, after)
		for _, m := range messages {
			history.Messages = append(history.Messages, api.Message{
				ID: records.MessageID(m.ID), Role: m.Role, Text: m.Text, Time: m.Time, Imported: m.Imported,
				IdempotencyKey: m.Send, Delivery: m.Delivery, Status: api.Status(m.Status), Failure: m.Failure,
				CanFork: m.Role == mirror.User && m.Turn != "" && !m.Steered && !record.Route.Remote(),
			})
		}
		return err
	})
	return history, err
}

func (s *Service) sync(ctx context.Context, key string) {
	o, err := s.Driver.OnChat(ctx, api.ScopeRead, model.Sync, key)
	if err != nil || o.Chat.Thread == "" {
		return
	}
	if err := o.Run(); err != nil {
		s.Life.Log.Debug("the Chat was not brought up to date", "chat", key, "error", err)
	}
}

// Service keeps the Chats for one caller.
type Service struct {
	Life    *life.Life
	Store   *records.Store
	Homes   *homes.Registry
	Nodes   *fleet.Nodes
	Targets *target.Locator
	Turns   *turns.Table
	Driver  *driver.Driver
	Caller  api.Caller
}
