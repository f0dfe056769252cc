package chats

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/model"
)

// Send serves the Supervisor's method of that name.
func (s *Service) Send(ctx context.Context, key string, in api.Input) (api.Turn, error) {
	if err := turns.CheckInput(s.Caller, &in); err != nil {
		return nil, err
	}
	if command, ok := parseCommand(in.Text); ok && !in.Literal {
		return s.runCommand(ctx, key, in, command)
	}
	turn, err := s.launchOnChat(ctx, model.Send, key, in)
	if errors.Is(err, explain.ErrSuperseded) {
		// Nothing was sent, and the fault was not this Chat's.
		turn, err = s.launchOnChat(ctx, model.Send, key, in)
	}
	if errors.Is(err, driver.ErrRepeated) {
		return s.attachSend(ctx, key, in.IdempotencyKey)
	}
	return turn, err
}

// Ask serves the Supervisor's method of that name.
func (s *Service) Ask(ctx context.Context, key string, in api.Input) (api.Turn, error) {
	if err := turns.CheckInput(s.Caller, &in); err != nil {
		return nil, err
	}
	return s.launchOnChat(ctx, model.Ask, key, in)
}

// Relay serves the Supervisor's method of that name.
func (s *Service) Relay(ctx context.Context, ref api.Ref, in api.Input) (api.Turn, error) {
	if err := s.Caller.Require(api.ScopeAdmin); err != nil {
		return nil, err
	}
	if err := turns.CheckInput(s.Caller, &in); err != nil {
		return nil, err
	}
	t, err := s.Targets.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	if t.Home == nil {
		return nil, api.ErrIneligible.Errorf("only a local thread can be relayed")
	}
	return s.Driver.NewOperation(ctx, t.Agent, model.Request{Verb: model.Relay, Route: t.Route(), Thread: t.Thread}).Launch(in)
}

func (s *Service) launchOnChat(ctx context.Context, verb model.Verb, key string, in api.Input) (api.Turn, error) {
	o, err := s.Driver.OnChat(ctx, api.ScopeWrite, verb, key)
	if err != nil {
		return nil, err
	}
	return o.Launch(in)
}
