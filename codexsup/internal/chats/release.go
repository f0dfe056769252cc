package chats

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

// Release frees a Chat's thread.
func (s *Service) Release(ctx context.Context, key string) (api.Handoff, error) {
	return s.letGo(ctx, model.Release, key)
}

// Close removes a Chat and hands its thread back.
func (s *Service) Close(ctx context.Context, key string) (api.Handoff, error) {
	return s.letGo(ctx, model.Close, key)
}

// Abandon removes a Chat that never had a thread.
func (s *Service) Abandon(ctx context.Context, key string) error {
	_, err := s.letGo(ctx, model.Abandon, key)
	return err
}

func (s *Service) letGo(ctx context.Context, verb model.Verb, key string) (api.Handoff, error) {
	o, err := s.Driver.OnChat(ctx, api.ScopeWrite, verb, key)
	if err == nil {
		err = o.Run()
	}
	if err != nil || o.Chat.Thread == "" {
		return api.Handoff{}, err
	}
	handoff := api.Handoff{ThreadID: o.Chat.Thread, Command: "codex resume " + o.Chat.Thread}
	if _, dead := s.Driver.Inspector().Obstacle(o.Chat); dead && !o.Chat.Route.Remote() {
		handoff.Command = "" // there is nothing to resume
		return handoff, nil
	}
	// Only an admin may learn where a Codex home is.
	h, _ := s.homeOf(o.Chat)
	if h != nil && h.Dir != "" && h.Dir != homes.RealPath(s.Homes.Opts.CodexHome) && s.Caller.Can(api.ScopeAdmin) {
		handoff.Command = "CODEX_HOME=" + textx.ShellWord(h.Dir) + " " + handoff.Command
	}
	return handoff, nil
}
