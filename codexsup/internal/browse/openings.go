package browse

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/catalog"
)

const openingReaders = 8

// addOpenings gives each untitled row the start of its first prompt. A thread
// that cannot be read goes without.
func addOpenings(ctx context.Context, h *homes.Home, sessions []api.Session) {
	lease, err := h.Read(ctx)
	if err != nil {
		return
	}
	defer lease.Release()
	var reading errgroup.Group
	reading.SetLimit(openingReaders)
	for i := range sessions {
		if session := &sessions[i]; session.Name == "" {
			reading.Go(func() error {
				thread, err := lease.ReadThread(ctx, session.ThreadID)
				session.Opening = catalog.Opening(thread.Preview)
				return err
			})
		}
	}
	if err := reading.Wait(); err != nil {
		h.Options.Logger.Warn("cannot read a thread's opening", "cause", err)
	}
}
