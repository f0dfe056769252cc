package chats

import (
	"context"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/model"
)

// Release serves the Supervisor's method of that name.
func (s *Service) Release(ctx context.Context, key string) (api.Handoff, error) {
	o, err := s.Driver.OnChat(ctx, api.ScopeWrite, model.Release, key)
	if err != nil {
		return api.Handoff{}, err
	}
	if err := o.Run(); err != nil {
		return api.Handoff{}, err
	}
	handoff := api.Handoff{ThreadID: o.Chat.Thread, Command: "codex resume " + o.Chat.Thread}
	// Only an admin may learn where a Codex home is.
	h := s.Homes.Current().ByConnection[o.Chat.Route.Connection]
	if h != nil && h.Dir != "" && h.Dir != homes.RealPath(s.Homes.Opts.CodexHome) && s.Caller.Can(api.ScopeAdmin) {
		handoff.Command = "CODEX_HOME='" + strings.ReplaceAll(h.Dir, "'", `'\''`) + "' " + handoff.Command
	}
	return handoff, nil
}
