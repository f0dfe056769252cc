package search

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/search/index"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// upkeep is how often a resident index is updated unasked, so that a deleted
// thread's text does not wait for the next search to leave it.
const upkeep = 30 * time.Second

// Indexes is the state that all callers share. Set its members before the first use.
type Indexes struct {
	Life     *life.Life
	StateDir string
	Resident bool

	mu     sync.Mutex
	byHome map[string]*homeIndex
	chats  atomic.Pointer[chatView]
}

type homeIndex struct {
	*index.Index
	// unfinished has a resident index go on with what a caller gave up waiting for.
	unfinished chan struct{}
}

// Close must come after the end of the Life.
func (all *Indexes) Close() {
	for _, ix := range all.byHome {
		ix.Close()
	}
}

// use calls work with a home's index. Its error is an *api.Error.
func (all *Indexes) use(ctx context.Context, h *homes.Home, work func(context.Context, *index.Index) error) error {
	leave, err := all.Life.Enter()
	if err != nil {
		return err
	}
	defer leave()
	ctx, cancel := syncx.Until(ctx, all.Life.Open)
	defer cancel()
	dir, err := folderOf(ctx, h)
	if err != nil {
		return err
	}
	ix := all.of(dir)
	switch err := work(ctx, ix.Index); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		syncx.Wake(ix.unfinished)
		return api.AsError(ctx.Err())
	default:
		all.Life.Log.Warn("cannot use the search index", "cause", err)
		return api.ErrUnavailable.Errorf("the search index cannot be kept; check that the state folder can be written and that its disk has room").Because(err)
	}
}

func folderOf(ctx context.Context, h *homes.Home) (string, error) {
	dir := h.Dir
	// Only a shared server can say which home it serves.
	if h.Server.Transport == appserver.Unix {
		lease, served, err := h.ReadFiles(ctx)
		if err != nil {
			return "", err
		}
		lease.Release()
		dir = served
	}
	switch {
	case dir == "":
		return "", api.ErrIneligible.Errorf("this Codex is reached over a WebSocket, so its threads' files cannot be read from here; run a node on its machine")
	case !homes.IsDir(dir):
		return "", api.ErrUnavailable.Errorf("there is no Codex home yet; run Codex once, or set CODEX_HOME").Lasting()
	}
	return dir, nil
}

func (all *Indexes) of(dir string) *homeIndex {
	all.mu.Lock()
	defer all.mu.Unlock()
	if ix := all.byHome[dir]; ix != nil {
		return ix
	}
	ix := &homeIndex{index.New(index.Options{Home: dir, Path: all.pathOf(dir), Resident: all.Resident, Log: all.Life.Log}), make(chan struct{}, 1)}
	if all.byHome == nil {
		all.byHome = map[string]*homeIndex{}
	}
	if all.byHome[dir] = ix; all.Resident {
		all.Life.Spawn(func() { ix.keepUp(all.Life.Open) })
	}
	return ix
}

func (ix *homeIndex) keepUp(ctx context.Context) {
	for ticks := time.Tick(upkeep); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		case <-ix.unfinished:
		}
		if err := ix.Update(ctx); err != nil && !errors.Is(err, context.Canceled) {
			ix.Log.Debug("cannot update the search index", "cause", err)
		}
	}
}
