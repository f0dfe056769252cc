package chats

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Patch changes a Chat's settings.
func (s *Service) Patch(ctx context.Context, key string, patch api.ChatPatch) (api.Chat, error) {
	o, err := s.Driver.OnChat(ctx, api.ScopeWrite, model.Remodel, key)
	if err = cmp.Or(err, records.CheckLabels(patch.Title, patch.Model), checkEffort(patch.Effort)); err != nil {
		return api.Chat{}, err
	}
	if patch.Cwd != nil && o.Chat.Mode == api.ContinueInPlace {
		// The next turn would move the user's own thread there.
		if err := s.Caller.Require(api.ScopeAdmin); err != nil {
			return api.Chat{}, err
		}
	}
	if patch.Cwd != nil {
		h, err := s.homeOf(o.Chat)
		if err == nil {
			err = checkFolder(h, *patch.Cwd)
		}
		if err != nil {
			return api.Chat{}, err
		}
	}
	var allowed string
	if patch.AllowProviderChange && o.Chat.State == model.Pending {
		if allowed, err = s.configuredProvider(ctx, o.Chat, *cmp.Or(patch.Cwd, &o.Chat.Cwd)); err != nil {
			return api.Chat{}, err
		}
	}
	o.Change = func(d *store.Details) {
		d.Title, d.Model, d.Cwd = *cmp.Or(patch.Title, &d.Title), *cmp.Or(patch.Model, &d.Model), *cmp.Or(patch.Cwd, &d.Cwd)
		d.Allowed, d.Effort = cmp.Or(allowed, d.Allowed), *cmp.Or(patch.Effort, &d.Effort)
	}
	if patch.Model != nil || patch.Effort != nil {
		err = o.Run()
		return s.changed(o.Chat, err)
	}
	return s.changed(s.Store.Amend(ctx, key, o.Change))
}

func checkFolder(h *homes.Home, cwd string) error {
	if !filepath.IsAbs(cwd) || len(cwd) > target.MaxQueryText {
		return api.ErrInvalidArgument.Errorf("%.300q is not the absolute path of a folder", cwd)
	}
	if h.Dir != "" && !homes.IsDir(cwd) {
		return api.ErrInvalidArgument.Errorf("there is no folder %.300q; make it, or name another", cwd)
	}
	return nil
}

// configuredProvider is the one that a word of consent is for. A later change of
// the configuration needs another.
func (s *Service) configuredProvider(ctx context.Context, chat store.Chat, cwd string) (string, error) {
	lease, err := s.readHome(ctx, chat)
	if err != nil {
		return "", err
	}
	defer lease.Release()
	config, err := lease.ReadConfig(ctx, cwd)
	if err != nil {
		return "", explain.Native(err, "")
	}
	return driver.ProviderOf(config), nil
}

func (s *Service) homeOf(chat store.Chat) (*homes.Home, error) {
	if chat.Route.Remote() {
		return nil, explain.Refusal(model.OnNode, chat.Key)
	}
	return s.Homes.Current().Home(chat.Route)
}

// readHome leases the passive connection of a Chat's own home.
func (s *Service) readHome(ctx context.Context, chat store.Chat) (*appserver.Lease, error) {
	h, err := s.homeOf(chat)
	switch {
	case err != nil:
		return nil, err
	case chat.Locked && s.Homes.Current().Supervision == api.Off:
		return nil, explain.Refusal(model.SwitchedOff, chat.Key)
	}
	return h.Read(ctx)
}

var effortForm = regexp.MustCompile(`^[a-z]{0,32}$`)

// checkEffort leaves it to the model which efforts there are.
func checkEffort(effort *string) error {
	if effort != nil && !effortForm.MatchString(*effort) {
		return api.ErrInvalidArgument.Errorf("%.40q is no reasoning effort; give one such as low, medium or high", *effort)
	}
	return nil
}
