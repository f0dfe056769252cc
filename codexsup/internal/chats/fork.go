package chats

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/model"
)

// Fork serves the Supervisor's method of that name.
func (s *Service) Fork(ctx context.Context, key, beforeMessageID string) (api.Chat, error) {
	o, err := s.Driver.OnChat(ctx, api.ScopeWrite, model.Fork, key)
	if err != nil {
		return api.Chat{}, err
	}
	kind := "fork"
	if o.Chat.Locked {
		kind = "harness:codex:fork"
	}
	o.Req.Message, o.Req.Child = beforeMessageID, records.ChatKey(o.Agent.Name, kind+":"+records.RandomID())
	o.NewDetails = o.Chat.Details
	o.NewDetails.Parent = key
	if err := o.Run(); err != nil {
		return api.Chat{}, err
	}
	return s.Driver.Chat(o.Req.Child)
}
