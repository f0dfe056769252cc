package chats

import (
	"cmp"
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/model"
)

// Send runs a message or answers a command.
func (s *Service) Send(ctx context.Context, key string, in api.Input) (api.Turn, error) {
	keyed := in.IdempotencyKey != ""
	if err := turns.CheckInput(s.Caller, &in); err != nil {
		return nil, err
	}
	if command, ok := parseCommand(in.Text); ok && !in.Literal && len(in.Images) == 0 {
		return s.runCommand(ctx, key, in, keyed, command)
	}
	return s.send(ctx, key, in)
}

func (s *Service) send(ctx context.Context, key string, in api.Input) (api.Turn, error) {
	turn, err := s.launch(ctx, model.Send, key, in)
	if errors.Is(err, explain.ErrSuperseded) {
		// Nothing was sent, and the fault was not this Chat's.
		turn, err = s.launch(ctx, model.Send, key, in)
	}
	if !errors.Is(err, driver.ErrStored) {
		return turn, err
	}
	if running := s.Turns.FindRunning(key, ""); running != nil && in.Steer {
		running.Nudge()
	}
	if turn, err = s.attachTo(ctx, key, in.IdempotencyKey, false); errors.Is(err, api.ErrNotFound) {
		return nil, api.ErrUncertain.Errorf("the Chat was closed or reset just after it took the message; its thread's transcript shows whether that was delivered")
	}
	return turn, err
}

// Ask answers a side question.
func (s *Service) Ask(ctx context.Context, key string, in api.Input) (api.Turn, error) {
	keyed := in.IdempotencyKey != ""
	if err := turns.CheckInput(s.Caller, &in); err != nil {
		return nil, err
	}
	return s.once(ctx, key, in, keyed, func() (api.Turn, error) { return s.launch(ctx, model.Ask, key, in) })
}

// Relay runs a turn on a local catalog thread itself, or steers the one that it runs.
func (s *Service) Relay(ctx context.Context, ref api.Ref, in api.Input) (api.Turn, error) {
	if err := cmp.Or(s.Caller.Require(api.ScopeAdmin), turns.CheckInput(s.Caller, &in)); err != nil {
		return nil, err
	}
	t, err := s.Targets.Resolve(ctx, ref)
	switch {
	case err != nil:
		return nil, err
	case t.Home == nil:
		return nil, api.ErrIneligible.Errorf("only a local thread can be relayed")
	case !in.Steer:
		return s.Driver.OnThread(ctx, model.Relay, t).Launch(in)
	}
	running := s.Turns.FindRelay(t.Thread)
	if running == nil {
		return nil, explain.Refusal(model.NoTurn, t.Thread)
	}
	if err := running.Steer(ctx, in); err != nil {
		return nil, err
	}
	return running.As(s.Caller), nil
}

func (s *Service) launch(ctx context.Context, verb model.Verb, key string, in api.Input) (api.Turn, error) {
	o, err := s.Driver.OnChat(ctx, api.ScopeWrite, verb, key)
	switch {
	case err != nil:
		return nil, err
	case verb != model.Send:
	case in.Steer:
		o.Req.When = model.IntoTurn
	case in.Queue:
		o.Req.When = model.AfterTurn
	}
	return o.Launch(in)
}
