package chats

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
	case opts.Mode != "" && opts.Mode != api.ContinueFull && opts.Mode != api.ContinueInPlace:
		return api.Chat{}, api.ErrInvalidArgument.Errorf("%.40q is no way to continue; give %q, %q or none", opts.Mode, api.ContinueFull, api.ContinueInPlace)
	case t.Home == nil && (opts.Mode == api.ContinueFull || opts.Model+opts.Effort != ""):
		return api.Chat{}, api.ErrIneligible.Errorf("a node's Chat always runs on the thread itself, on its own model; copy the thread here to fork it or to choose another")
	case opts.Mode == "" && opts.Model+opts.Effort != "":
		return api.Chat{}, api.ErrChatLocked.Errorf("Codex alone chooses a branch's model and effort; continue in full or in place to choose them")
	case opts.Mode == api.ContinueInPlace && opts.Fresh:
		return api.Chat{}, api.ErrInvalidArgument.Errorf("a Chat in place runs on the thread itself, so it is never behind and there is only one")
	case t.Home == nil && (opts.Fresh || opts.Cwd != ""):
		return api.Chat{}, api.ErrIneligible.Errorf("a node's Chat runs on the thread itself, in its own folder, so it is never behind and cannot be moved")
	case opts.Cwd != "":
		if err := checkFolder(t.Home, opts.Cwd); err != nil {
			return api.Chat{}, err
		}
	}
	if err := cmp.Or(records.CheckLabels(&opts.Model), checkEffort(&opts.Effort)); err != nil {
		return api.Chat{}, err
	}
	o := s.Driver.OnThread(ctx, model.Continue, t)
	if t.Home != nil {
		o.Req.Mode = opts.Mode
	}
	err = s.Store.Read(ctx, func(r store.Reader) (err error) {
		o.Req.Key, err = branchKey(r, t, o.Req.Mode, opts.Fresh)
		return err
	})
	if err != nil {
		return api.Chat{}, err
	}
	outdated := false
	if !opts.Fresh {
		o.MayAdd = func(r store.Reader) error {
			// Since the key was chosen, its Chat may have been closed and another made.
			key, err := branchKey(r, t, o.Req.Mode, false)
			if outdated = err == nil && key != o.Req.Key; outdated {
				return api.ErrChatBusy
			}
			return err
		}
	}
	o.NewDetails = store.Details{Cwd: opts.Cwd, Model: opts.Model, Effort: opts.Effort}
	if t.Home != nil && opts.Mode != api.ContinueInPlace {
		o.NewDetails.Cwd = cmp.Or(opts.Cwd, t.Agent.Harness.Cwd)
	}
	if err := o.Run(); outdated {
		return s.Continue(ctx, ref, opts)
	} else if o.Verdict.Reason == model.NotInteractive && t.Home != nil {
		return api.Chat{}, api.ErrIneligible.Errorf("%s; it can be continued in full or in place", api.AsError(err).Message).Then(api.StepContinueFull, t.Thread)
	} else if err != nil {
		return api.Chat{}, err
	}
	if s.Homes.Opts.Resident && t.Home != nil {
		s.Life.Spawn(func() { s.warmUp(t.Home) })
	}
	s.Driver.NoteBehind(ctx, &o.Chat, true)
	chat, err := s.adjust(ctx, o.Chat, opts)
	if err == nil && chat.Mode == api.ContinueInPlace && !chat.Busy {
		chat.Warning = s.Driver.WarnOfTurns(ctx, o.Chat)
	}
	return chat, err
}

// adjust gives a continued Chat the options that it lacks, and describes it.
func (s *Service) adjust(ctx context.Context, record store.Chat, opts api.ContinueOptions) (api.Chat, error) {
	patch := api.ChatPatch{
		AllowProviderChange: opts.AllowProviderChange,
		Cwd:                 ifOther(opts.Cwd, record.Cwd), Model: ifOther(opts.Model, record.Model), Effort: ifOther(opts.Effort, record.Effort),
	}
	if patch != (api.ChatPatch{}) {
		// A Chat that has been removed since needs no patch.
		if chat, err := s.Patch(ctx, record.Key, patch); !errors.Is(err, api.ErrNotFound) {
			return chat, err
		}
	}
	return s.left(record), nil
}

// ifOther is nil unless a value was asked for that the Chat does not have.
func ifOther(asked, has string) *string {
	if asked == "" || asked == has {
		return nil
	}
	return &asked
}

// branchKey names the source's newest Chat in that mode, or else the one that is to be made.
// Racing callers work out the same first key, so they get one Chat.
func branchKey(r store.Reader, t target.Target, mode api.Mode, fresh bool) (string, error) {
	key := records.BranchKey(t.Agent.Name, t.Route(), t.Thread+string(mode))
	if t.Home == nil {
		return key, nil
	}
	users, err := r.Users(model.Place{Host: t.Route().Host, Thread: t.Thread})
	users = slices.DeleteFunc(users, func(chat store.Chat) bool { return chat.Mode != mode })
	switch newest, found := records.BranchOf(users, t.Agent.Name, t.Thread); {
	case found && fresh:
		key += ":" + records.RandomID()
	case found:
		key = newest.Key
	}
	return key, err
}

// warmUp starts the Codex that will run turns while the person is still typing.
func (s *Service) warmUp(h *homes.Home) {
	if lease, err := h.Acquire(s.Life.Open, h.Runner); err == nil {
		lease.Release()
	}
}
