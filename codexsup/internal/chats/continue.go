package chats

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/model"
)

// Continue serves the Supervisor's method of that name.
func (s *Service) Continue(ctx context.Context, ref api.Ref) (api.Chat, error) {
	t, err := s.Targets.Locate(ref)
	if err != nil {
		return api.Chat{}, err
	}
	// A caller whom the model will refuse learns nothing from a short id.
	if t.Home != nil || s.Caller.Can(api.ScopeAdmin) {
		if t, err = s.Targets.Complete(ctx, t); err != nil {
			return api.Chat{}, err
		}
	}
	o := s.Driver.NewOperation(ctx, t.Agent, model.Request{Verb: model.Continue, Key: records.BranchKey(t.Agent.Name, t.Route(), t.Thread), Route: t.Route(), Thread: t.Thread})
	if err := o.Run(); err != nil {
		return api.Chat{}, err
	}
	if s.Homes.Opts.Resident && t.Home != nil {
		s.Life.Spawn(func() { s.warmUp(t.Home) })
	}
	return s.Driver.Chat(o.Req.Key)
}

// warmUp starts the Codex that will run turns while the person is still typing.
func (s *Service) warmUp(h *homes.Home) {
	if lease, err := h.Acquire(s.Life.Open, h.Runner); err == nil {
		lease.Release()
	}
}

// Abandon serves the Supervisor's method of that name.
func (s *Service) Abandon(ctx context.Context, key string) error {
	o, err := s.Driver.OnChat(ctx, api.ScopeWrite, model.Abandon, key)
	if err != nil {
		return err
	}
	return o.Run()
}
