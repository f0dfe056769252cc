package chats

import (
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

const retentionInterval = time.Hour

// Prune serves the Supervisor's method of that name.
func (s *Service) Prune(ctx context.Context) (deleted []string, err error) {
	if err := s.Caller.Require(api.ScopeAdmin); err != nil {
		return nil, err
	}
	expired, err := s.expired(ctx, s.Homes.Current().Retention)
	if err != nil {
		return nil, err
	}
	for _, chat := range expired {
		o, err := s.Driver.OnChat(ctx, api.ScopeAdmin, model.Delete, chat.Key)
		if err == nil {
			o.LastUsed = chat.UpdatedAt
			err = o.Run()
		}
		switch {
		case err == nil:
			deleted = append(deleted, chat.Key)
		case !errors.Is(err, api.ErrChatBusy) && !errors.Is(err, api.ErrNotFound):
			return deleted, err
		}
	}
	return deleted, s.Driver.Erase(ctx)
}

func (s *Service) expired(ctx context.Context, limit api.Retention) (expired []store.Chat, err error) {
	if limit == (api.Retention{}) {
		return nil, nil
	}
	err = s.Store.Read(ctx, func(r store.Reader) error {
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

// KeepRetention prunes every hour until the Supervisor closes.
func (s *Service) KeepRetention() {
	for {
		if _, err := s.Prune(s.Life.Open); err != nil && s.Life.Open.Err() == nil {
			s.Life.Log.Warn("old Chats could not be deleted", "error", err)
		}
		if syncx.Sleep(s.Life.Open, retentionInterval) != nil {
			return
		}
	}
}
