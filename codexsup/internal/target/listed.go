package target

import (
	"context"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Listed serves the Supervisor's method of that name.
func (s *Locator) Listed(ctx context.Context, ref api.Ref) error {
	_, _, err := s.ReadListed(ctx, ref)
	return err
}

// ReadListed reads a local catalog thread afresh.
func (s *Locator) ReadListed(ctx context.Context, ref api.Ref) (*homes.Home, appserver.Thread, error) {
	var thread appserver.Thread
	t, err := s.Resolve(ctx, ref)
	if err != nil {
		return nil, thread, err
	}
	if t.Home == nil {
		return nil, thread, api.ErrIneligible.Errorf("the thread is not a local one")
	}
	lease, err := t.Home.Read(ctx)
	if err != nil {
		return nil, thread, err
	}
	defer lease.Release()
	if thread, err = t.Home.ReadThread(ctx, lease.Conn, t.Thread); err != nil {
		return nil, thread, explain.Native(err, t.Thread)
	}
	if reason := homes.Sighting(thread).Ineligible(); reason == model.ThreadArchived || reason == model.NotInteractive {
		return nil, thread, explain.Refusal(reason, t.Thread)
	}
	return t.Home, thread, s.Store.Read(ctx, func(r store.Reader) error {
		made, err := r.Made(model.Place{Host: t.Home.HomeID, Thread: t.Thread})
		if made {
			return explain.Refusal(model.OwnThread, t.Thread)
		}
		return err
	})
}
