package codexsup

import (
	"context"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Reconfigured returns a channel that is closed once the settings now in force
// have been replaced.
func (s *Supervisor) Reconfigured() <-chan struct{} { return s.setup.Load().replaced }

// Listed reads a local thread afresh, and returns nil if it belongs in the
// catalog: it is interactive, not archived, and not made for a Chat. A node
// shows its Gateway no other.
func (s *Supervisor) Listed(ctx context.Context, ref Ref) error {
	_, _, err := s.listed(ctx, ref)
	return err
}

func (s *Supervisor) listed(ctx context.Context, ref Ref) (*home, appserver.Thread, error) {
	var thread appserver.Thread
	t, err := s.resolve(ctx, ref)
	if err != nil {
		return nil, thread, err
	}
	if t.home == nil {
		return nil, thread, ErrIneligible.Errorf("the thread is not a local one")
	}
	lease, err := t.home.read(ctx)
	if err != nil {
		return nil, thread, err
	}
	defer lease.Release()
	if thread, err = t.home.readThread(ctx, lease.Conn, t.thread); err != nil {
		return nil, thread, nativeError(err, t.thread)
	}
	if reason := sighting(thread).Ineligible(); reason == model.ThreadArchived || reason == model.NotInteractive {
		return nil, thread, refusal(reason, t.thread)
	}
	return t.home, thread, s.view(ctx, func(r store.Reader) error {
		made, err := r.Made(model.Place{Host: t.home.homeID, Thread: t.thread})
		if made {
			return refusal(model.OwnThread, t.thread)
		}
		return err
	})
}
