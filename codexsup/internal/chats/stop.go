package chats

import (
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// stopPause is the wait for a turn that is just beginning or ending.
const stopPause = 20 * time.Millisecond

// Stop ends whatever the Chat is doing. It goes round until it has met either a
// turn or a Chat at rest, since a goal or a queue has one turn follow another.
func (s *Service) Stop(ctx context.Context, key string) (stopped bool, err error) {
	for {
		o, err := s.Driver.OnChat(ctx, api.ScopeWrite, model.Stop, key)
		if err != nil {
			return false, err
		}
		served := false
		if turn := s.Turns.FindRunning(key, ""); turn != nil {
			served, err = turn.Stop(ctx)
		} else if running := s.Driver.Describe(o.Chat).TurnID; running != "" {
			served, err = storedTurn{s, key, running}.stop(ctx)
		} else if err = o.Run(); err == nil {
			// Codex may have begun one more turn before its goal was paused.
			if served, stopped = !o.PausedGoal(), stopped || o.PausedGoal(); served {
				return stopped, nil
			}
		}
		switch {
		case errors.Is(err, api.ErrChatBusy), errors.Is(err, api.ErrNotFound) && o.Verdict.Reason == "":
		case err != nil || served:
			return served, err
		}
		if err := syncx.Sleep(ctx, stopPause); err != nil {
			return false, api.AsError(err)
		}
	}
}
