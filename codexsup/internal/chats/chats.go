package chats

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Service keeps the Chats for one caller. The Supervisor's methods of the same
// names carry the documentation.
type Service struct {
	Life    *life.Life
	Store   *records.Store
	Homes   *homes.Registry
	Nodes   *fleet.Nodes
	Targets *target.Locator
	Turns   *turns.Table
	Driver  *driver.Driver
	Caller  api.Caller
}

// Chats lists every Chat, and asks Codex nothing.
func (s *Service) Chats(ctx context.Context) ([]api.Chat, error) {
	if err := s.Caller.Require(api.ScopeRead); err != nil {
		return nil, err
	}
	var all []store.Chat
	err := s.Store.Read(ctx, func(r store.Reader) (err error) {
		all, err = r.Chats()
		return err
	})
	chats, show := make([]api.Chat, 0, len(all)), s.showing()
	for _, record := range all {
		if chat, err := s.current(ctx, record, show); err == nil {
			chats = append(chats, chat)
		} else if !errors.Is(err, api.ErrNotFound) {
			return nil, err
		}
	}
	return chats, err
}

// Chat describes one Chat, as it is once its thread and source have been looked at.
func (s *Service) Chat(ctx context.Context, key string) (api.Chat, error) {
	if err := s.Caller.Require(api.ScopeRead); err != nil {
		return api.Chat{}, err
	}
	trouble := s.sync(ctx, key)
	record, err := s.Store.Chat(ctx, key)
	if err != nil {
		return api.Chat{}, err
	}
	return s.current(ctx, record, func(record store.Chat) api.Chat { return s.examine(ctx, record, trouble) })
}

// changed is the answer of an operation that makes or changes a Chat.
func (s *Service) changed(record store.Chat, err error) (api.Chat, error) {
	if err != nil {
		return api.Chat{}, err
	}
	return s.left(record), nil
}

// left describes a Chat as an operation has left it. The work is done, so its
// caller hears of it even if another has removed the Chat since.
func (s *Service) left(record store.Chat) api.Chat {
	chat, err := s.current(s.Life.Alive, record, s.showing())
	if err != nil {
		chat = s.Driver.Describe(record)
		chat.Last = record.Last
	}
	return chat
}

// current describes the record, or a newer one if it has been overtaken.
func (s *Service) current(ctx context.Context, record store.Chat, describe func(store.Chat) api.Chat) (chat api.Chat, err error) {
	for ; err == nil; record, err = s.Store.Chat(ctx, record.Key) {
		if chat = describe(record); !s.Store.Overtaken(ctx, record, chat) {
			return chat, nil
		}
	}
	return api.Chat{}, err
}

// showing is show with one inspector for all of its calls.
func (s *Service) showing() func(store.Chat) api.Chat {
	inspector := s.Driver.Inspector()
	return func(record store.Chat) api.Chat { return s.show(inspector, record) }
}

// show is a Chat with whatever keeps it from running.
func (s *Service) show(inspector *driver.Inspector, record store.Chat) api.Chat {
	chat := s.Driver.Describe(record)
	if (!chat.Busy || record.Route.Remote()) && (chat.State == model.Pending || chat.State == model.Ready) {
		if obstacle, dead := inspector.Obstacle(record); obstacle != nil {
			block(&chat, obstacle, dead)
		}
	}
	return chat
}

func block(chat *api.Chat, obstacle *api.Error, dead bool) {
	chat.State, chat.Cause, chat.Next = model.Blocked, obstacle.Message, obstacle.Next
	if dead {
		chat.State = model.Dead
	}
}

// examine adds what is too dear to find out for a list. Trouble is how the
// Chat's last sync ended.
func (s *Service) examine(ctx context.Context, record store.Chat, trouble error) api.Chat {
	s.Driver.NoteBehind(ctx, &record, false)
	chat := s.show(s.Driver.Inspector(), record)
	if chat.Cause == "" && !chat.Busy {
		if obstacle, dead := s.Driver.AskAbout(ctx, record, trouble); obstacle != nil {
			block(&chat, obstacle, dead)
		}
		chat.HeldBy = s.Driver.HolderOf(record)
	}
	return chat
}

// sync takes in what others have added. Its failure only means that the store is
// all that can be shown.
func (s *Service) sync(ctx context.Context, key string) error {
	o, err := s.Driver.OnChat(ctx, api.ScopeRead, model.Sync, key)
	if err == nil && (o.Chat.Thread != "" || o.Chat.Source != "") {
		err = o.Run()
	}
	if err != nil {
		s.Life.Log.Debug("the Chat was not brought up to date", "chat", key, "error", err)
	}
	return err
}
