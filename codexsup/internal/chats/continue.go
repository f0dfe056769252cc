package chats

import (
	"cmp"
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Continue opens a source's Chat, and makes it if need be.
func (s *Service) Continue(ctx context.Context, ref api.Ref, opts api.ContinueOptions) (api.Chat, error) {
	t, err := s.Targets.Locate(ref)
	// A caller whom the model will refuse learns nothing from a short id.
	if err == nil && (t.Home != nil || s.Caller.Can(api.ScopeAdmin)) {
		t, err = s.Targets.Complete(ctx, t)
	}
	switch {
	case err != nil:
		return api.Chat{}, err
	case t.Home == nil && (opts.Fresh || opts.Cwd != ""):
		return api.Chat{}, api.ErrIneligible.Errorf("a node's Chat runs on the thread itself, in its own folder, so it is never behind and cannot be moved")
	case opts.Cwd != "":
		if err := checkFolder(t.Home, opts.Cwd); err != nil {
			return api.Chat{}, err
		}
	}
	o := s.Driver.OnThread(ctx, model.Continue, t)
	if o.Req.Key, err = s.branchKey(ctx, t, opts.Fresh); err != nil {
		return api.Chat{}, err
	}
	if t.Home != nil {
		o.NewDetails.Cwd = cmp.Or(opts.Cwd, t.Agent.Harness.Cwd)
	}
	if err := o.Run(); err != nil {
		return api.Chat{}, err
	}
	if s.Homes.Opts.Resident && t.Home != nil {
		s.Life.Spawn(func() { s.warmUp(t.Home) })
	}
	s.Driver.NoteBehind(ctx, &o.Chat, true)
	patch := api.ChatPatch{AllowProviderChange: opts.AllowProviderChange}
	if opts.Cwd != "" && opts.Cwd != o.Chat.Cwd {
		patch.Cwd = &opts.Cwd
	}
	if patch != (api.ChatPatch{}) {
		return s.Patch(ctx, o.Req.Key, patch)
	}
	return s.changed(o.Req.Key, nil)
}

// branchKey names the source's newest Chat, or else the one that is to be made.
// Racing callers work out the same first key, so they get one Chat.
func (s *Service) branchKey(ctx context.Context, t target.Target, fresh bool) (key string, err error) {
	key = records.BranchKey(t.Agent.Name, t.Route(), t.Thread)
	if t.Home == nil {
		return key, nil
	}
	err = s.Store.Read(ctx, func(r store.Reader) error {
		users, err := r.Users(model.Place{Host: t.Route().Host, Thread: t.Thread})
		switch newest, found := records.BranchOf(users, t.Agent.Name, t.Thread); {
		case found && fresh:
			key += ":" + records.RandomID()
		case found:
			key = newest.Key
		}
		return err
	})
	return key, err
}

// warmUp starts the Codex that will run turns while the person is still typing.
func (s *Service) warmUp(h *homes.Home) {
	if lease, err := h.Acquire(s.Life.Open, h.Runner); err == nil {
		lease.Release()
	}
}
