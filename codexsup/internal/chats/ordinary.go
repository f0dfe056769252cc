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
	if err := checkFolder(a.Ordinary, cwd); err != nil {
		return api.Chat{}, err
	}
	o := s.Driver.NewOperation(ctx, a, model.Request{Verb: model.Create, Key: records.ChatKey(a.Name, name), Route: a.Ordinary.Route()})
	o.NewDetails = store.Details{Title: opts.Title, Cwd: cwd, Model: opts.Model}
	err = o.Run()
	return s.changed(o.Chat, err)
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

// Reset serves the Supervisor's method of that name.
func (s *Service) Reset(ctx context.Context, key string) error {
	return s.edit(ctx, model.Reset, key)
}

// Delete serves the Supervisor's method of that name.
func (s *Service) Delete(ctx context.Context, key string) error {
	if err := s.edit(ctx, model.Delete, key); err != nil {
		return err
	}
	return s.Driver.Erase(ctx)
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

// Bind points an ordinary Chat at an existing thread.
func (s *Service) Bind(ctx context.Context, key string, ref api.Ref) (api.Chat, error) {
	return s.changed(s.Driver.Bind(ctx, key, ref))
}
