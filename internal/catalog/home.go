package catalog

import (
	"context"
	"errors"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/codexsup/go-sdk/appserver"
)

const (
	// nativePage is the most rows that Codex gives at once.
	nativePage = 100
	// readers is how many threads are read at once.
	readers = 8
)

var errCircle = errors.New("the list of threads goes round in a circle")

// Home is the way to one Codex home.
type Home struct {
	// Dir is the home's folder, if that is known before Codex has started.
	Dir string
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

// Threads gives every thread in Codex's database that params select, from
// their cursor on. An error ends the sequence.
func Threads(ctx context.Context, conn *appserver.Conn, params appserver.ListParams) iter.Seq2[appserver.Thread, error] {
	return func(yield func(appserver.Thread, error) bool) {
		params.Limit, params.StateDBOnly = nativePage, true
		for seen := (trail{}); ; {
			page, err := seen.list(ctx, conn, params)
			if err != nil {
				yield(appserver.Thread{}, err)
				return
			}
			for _, thread := range page.Threads {
				if !yield(thread, nil) {
					return
				}
			}
			if params.Cursor = page.NextCursor; params.Cursor == "" {
				return
			}
		}
	}
}

// trail is the cursors that a walk has used, to notice one that never ends.
type trail map[string]bool

func (t trail) list(ctx context.Context, conn *appserver.Conn, params appserver.ListParams) (appserver.ThreadPage, error) {
	t[params.Cursor] = true
	page, err := conn.ListThreads(ctx, params)
	if page.NextCursor != "" && t[page.NextCursor] {
		return appserver.ThreadPage{}, errCircle
	}
	return page, err
}
