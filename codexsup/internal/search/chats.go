package search

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/search/index"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// chatView is what one state of the store says about threads. It never changes.
type chatView struct {
	revision, position int64
	scopes             map[string]index.Scope
	// own has the Chat that runs on a thread.
	own map[model.Place]string
	// continued has, for each agent, the Chat that was continued from a thread.
	continued map[string]map[model.Place]string
}

func (s *Service) chatView(ctx context.Context) (*chatView, error) {
	v := s.Indexes.chats.Load()
	err := s.Store.Read(ctx, func(r store.Reader) error {
		revision, err := r.Revision()
		if err != nil {
			return err
		}
		position, err := r.Position()
		if err != nil || v != nil && v.revision == revision && v.position == position {
			return err
		}
		v = &chatView{
			revision: revision, position: position,
			scopes: map[string]index.Scope{}, own: map[model.Place]string{}, continued: map[string]map[model.Place]string{},
		}
		if err = v.read(r); err == nil {
			s.Indexes.chats.Store(v)
		}
		return err
	})
	return v, err
}

func (v *chatView) read(r store.Reader) error {
	scope := func(host string) index.Scope {
		if _, known := v.scopes[host]; !known {
			v.scopes[host] = index.Scope{Hidden: map[string]bool{}, Chats: map[string]string{}}
		}
		return v.scopes[host]
	}
	made, err := r.AllMade()
	if err != nil {
		return err
	}
	for _, place := range made {
		scope(place.Host).Hidden[place.Thread] = true
	}
	chats, err := r.Chats()
	for _, chat := range chats {
		if host := chat.Route.Host; chat.Thread != "" {
			scope(host).Chats[chat.Thread], v.own[model.Place{Host: host, Thread: chat.Thread}] = chat.Title, chat.Key
		}
		if chat.Source != "" && chat.Key == records.BranchKey(chat.Agent, chat.Route, chat.Source) {
			if v.continued[chat.Agent] == nil {
				v.continued[chat.Agent] = map[model.Place]string{}
			}
			v.continued[chat.Agent][model.Place{Host: chat.Route.Host, Thread: chat.Source}] = chat.Key
		}
	}
	return err
}
