package catalog

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/codexsup/go-sdk/appserver"
)

// readers is how many threads are read at once.
const readers = 8

// Home is the way to one Codex home.
type Home struct {
	// Dir is the home's folder, if that is known before Codex has started.
	Dir string
	// Kept is a file in which an index leaves its rows for the next run. It may
	// be set only with Dir, for an App Server that has no thread loaded.
	Kept string
	// Connect leases a passive connection. It also gives the folder of the
	// home, or "" if that may be on another machine.
	Connect func(context.Context) (lease *appserver.Lease, dir string, err error)
	// Read reads one thread afresh, and gives [appserver.ErrNoThread] if it is gone.
	Read func(ctx context.Context, conn *appserver.Conn, id string) (appserver.Thread, error)
}

// readAll reads threads, which makes Codex index those that it did not know.
// One that is gone is left zero, and one that cannot be read has only its id.
func (h Home) readAll(ctx context.Context, conn *appserver.Conn, ids []string) ([]appserver.Thread, error) {
	threads := make([]appserver.Thread, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, id := range ids {
		group.Go(func() error {
			thread, err := h.Read(ctx, conn, id)
			switch {
			case err == nil:
				thread.Preview = ""
				threads[i] = thread
			case errors.Is(err, appserver.ErrOverloaded):
				return err
			case errors.Is(err, appserver.ErrNoThread):
			case errors.Is(err, appserver.ErrTooLarge) || errors.As(err, new(*appserver.RPCError)):
				threads[i].ID = id
			default:
				return err
			}
			return nil
		})
	}
	return threads, group.Wait()
}
