package chats

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// NewChat serves the Supervisor's method of that name.
func (s *Service) NewChat(ctx context.Context, opts api.ChatOptions) (api.Chat, error) {
	if err := cmp.Or(s.Caller.Require(api.ScopeWrite), records.CheckLabels(&opts.Title, &opts.Model)); err != nil {
		return api.Chat{}, err
	}
	a, err := s.Homes.Current().Agent(opts.Agent)
	if err != nil {
		return api.Chat{}, err
	}
	name := cmp.Or(opts.Name, records.RandomID())
	if !api.PlainName.MatchString(name) {
		return api.Chat{}, api.ErrInvalidArgument.Errorf("a Chat's name is up to 64 letters, digits, '.', '_' and '-'")
	}
	cwd := opts.Cwd
	if cwd == "" {
		if cwd, err = s.workspace(a); err != nil {
			return api.Chat{}, err
		}
	}
	if !filepath.IsAbs(cwd) || a.Ordinary.Dir != "" && !homes.IsDir(cwd) {
		return api.Chat{}, api.ErrInvalidArgument.Errorf("%.300q is not the absolute path of a folder", cwd)
	}
	o := s.Driver.NewOperation(ctx, a, model.Request{Verb: model.Create, Key: records.ChatKey(a.Name, name), Route: a.Ordinary.Route()})
	o.NewDetails = store.Details{Title: opts.Title, Cwd: cwd, Model: opts.Model}
	if err := o.Run(); err != nil {
		return api.Chat{}, err
	}
	return s.Driver.Chat(o.Req.Key)
}

// workspace is where an agent's ordinary Chats work unless they are told otherwise.
func (s *Service) workspace(a *homes.Agent) (string, error) {
	if a.Harness.Cwd != "" {
		return a.Harness.Cwd, nil
	}
	dir := filepath.Join(s.Homes.Opts.StateDir, "agents", a.Name, "workspace")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", explain.Store(err)
	}
	return dir, nil
}

// Patch serves the Supervisor's method of that name.
func (s *Service) Patch(ctx context.Context, key string, patch api.ChatPatch) (api.Chat, error) {
	o, err := s.Driver.OnChat(ctx, api.ScopeWrite, model.Remodel, key)
	if err = cmp.Or(err, records.CheckLabels(patch.Title, patch.Model)); err != nil {
		return api.Chat{}, err
	}
	o.Change = func(d *store.Details) {
		d.Title, d.Model = *cmp.Or(patch.Title, &d.Title), *cmp.Or(patch.Model, &d.Model)
	}
	if patch.Model != nil {
		err = o.Run()
	} else {
		err = s.Store.Amend(ctx, key, o.Change)
	}
	if err != nil {
		return api.Chat{}, err
	}
	return s.Driver.Chat(key)
}

// Reset serves the Supervisor's method of that name.
func (s *Service) Reset(ctx context.Context, key string) error {
	return s.edit(ctx, model.Reset, key)
}

// Delete serves the Supervisor's method of that name.
func (s *Service) Delete(ctx context.Context, key string) error {
	return s.edit(ctx, model.Delete, key)
}

// edit leaves the Chat with no thread, on its agent's ordinary connection.
func (s *Service) edit(ctx context.Context, verb model.Verb, key string) error {
	o, err := s.Driver.OnChat(ctx, api.ScopeAdmin, verb, key)
	if err != nil {
		return err
	}
	o.Req.Route = o.Agent.Ordinary.Route()
	if o.Chat.Route.Remote() {
		// The folder that it had is on the node.
		cwd, err := s.workspace(o.Agent)
		if err != nil {
			return err
		}
		o.Change = func(d *store.Details) { d.Cwd = cwd }
	}
	return o.Run()
}
