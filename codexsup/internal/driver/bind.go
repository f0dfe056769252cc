package driver

import (
	"cmp"
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Bind serves the Supervisor's method of that name.
func (s *Driver) Bind(ctx context.Context, key string, ref api.Ref) (api.Chat, error) {
	o, err := s.OnChat(ctx, api.ScopeAdmin, model.Rebind, key)
	if err != nil {
		return api.Chat{}, err
	}
	t := target.Target{Agent: o.Agent, Home: o.Agent.Ordinary}
	if ref.Agent = o.Agent.Name; ref.HostID != "" {
		t, err = s.Targets.Locate(ref)
	} else {
		t.Thread, err = target.ThreadID(ref.ThreadID)
	}
	if err == nil {
		t, err = s.Targets.Complete(ctx, t)
	}
	if err != nil {
		return api.Chat{}, err
	}
	o.Req.Route, o.Req.Thread = t.Route(), t.Thread
	o.Change = func(d *store.Details) { d.Cwd = cmp.Or(o.seen.Cwd, d.Cwd) }
	if err := o.Run(); err != nil {
		return api.Chat{}, err
	}
	return s.Chat(key)
}
