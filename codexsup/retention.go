package codexsup

import (
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

const retentionInterval = time.Hour

// Prune deletes the ordinary Chats that are past [Settings.Retention], and
// returns their keys. A resident Supervisor does this by itself every hour.
// Locked Chats are neither counted nor deleted, and a busy one waits its turn.
func (s *Supervisor) Prune(ctx context.Context) (deleted []string, err error) {
	if err := s.caller.Require(ScopeAdmin); err != nil {
		return nil, err
	}
	expired, err := s.expired(ctx, s.Settings().Retention)
	if err != nil {
		return nil, err
	}
	for _, chat := range expired {
		o, err := s.onChat(ctx, ScopeAdmin, model.Delete, chat.Key)
		if err == nil {
			o.lastUsed = chat.UpdatedAt
			err = o.run()
		}
		switch {
		case err == nil:
			deleted = append(deleted, chat.Key)
		case !errors.Is(err, ErrChatBusy) && !errors.Is(err, ErrNotFound):
			return deleted, err
		}
	}
	return deleted, nil
}

func (s *Supervisor) expired(ctx context.Context, limit Retention) (expired []store.Chat, err error) {
	if limit == (Retention{}) {
		return nil, nil
	}
	err = s.view(ctx, func(r store.Reader) error {
		chats, err := r.Chats()
		if err != nil {
			return err
		}
		var count int
		var bytes int64
		for _, chat := range chats {
			if chat.Locked {
				continue
			}
			size, err := r.Size(chat.Key)
			if err != nil {
				return err
			}
			count, bytes = count+1, bytes+size
			if limit.MaxChats > 0 && count > limit.MaxChats ||
				// The newest Chat is the one in use, however large it is.
				limit.MaxBytes > 0 && bytes > limit.MaxBytes && count > 1 ||
				limit.MaxAge > 0 && time.Since(time.UnixMilli(chat.UpdatedAt)) > limit.MaxAge {
				expired = append(expired, chat)
			}
		}
		return nil
	})
	return expired, err
}

func (s *Supervisor) keepRetention() {
	for {
		if _, err := s.Prune(s.open); err != nil && s.open.Err() == nil {
			s.opts.Logger.Warn("old Chats could not be deleted", "error", err)
		}
		if syncx.Sleep(s.open, retentionInterval) != nil {
			return
		}
	}
}
