package chats

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Fork makes a Chat from before one of another's messages.
func (s *Service) Fork(ctx context.Context, key, beforeMessageID string) (api.Chat, error) {
	o, err := s.Driver.OnChat(ctx, api.ScopeWrite, model.Fork, key)
	if err != nil {
		return api.Chat{}, err
	}
	kind, parent := "fork", o.Chat
	if parent.Locked {
		kind = "harness:codex:fork"
	}
	o.Req.Message, o.Req.Child = beforeMessageID, records.ChatKey(o.Agent.Name, kind+":"+records.RandomID())
	// What an admin has granted the parent is not handed down.
	o.NewDetails = store.Details{
		Parent: key, Title: parent.Title, Cwd: parent.Cwd, Model: parent.Model, Effort: parent.Effort, Fast: parent.Fast,
		Limit: parent.Limit, Allowed: parent.Allowed, Origin: parent.Origin,
	}
	o.NewDetails.Origin.Behind = 0
	err = o.Run()
	return s.changed(o.Child, err)
}
