package codexsup

import (
	"context"
	"log/slog"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// homeCatalog is the catalog of one home: straight from Codex, until something
// starts its index.
type homeCatalog struct {
	pager catalog.Pager
	log   *slog.Logger

	mu     sync.Mutex
	index  *catalog.Index
	closed bool
}

func (c *homeCatalog) init(h *home, log *slog.Logger) {
	c.pager.Home, c.log = catalog.Home{Connect: h.readFiles, Read: h.readThread}, log
	if !h.shared() {
		c.pager.Dir = h.dir
	}
}

// resident returns the index, and starts it if asked to. It is nil if there is
// none, as once the home is closed.
func (c *homeCatalog) resident(start bool) *catalog.Index {
	c.mu.Lock()
	defer c.mu.Unlock()
	if start && c.index == nil && !c.closed {
		c.index = catalog.NewIndex(c.pager.Home, c.log)
	}
	return c.index
}

func (c *homeCatalog) page(ctx context.Context, q catalog.Query, resident bool) (catalog.Page, error) {
	if index := c.resident(resident); index != nil {
		if page, served, err := index.Page(ctx, q); served || err != nil {
			return page, err
		}
	}
	return c.pager.Page(ctx, q)
}

// native makes one of Codex's own lists, with the rollouts that were copied in.
func (c *homeCatalog) native(ctx context.Context, conn *appserver.Conn, dir string, params appserver.ListParams) (appserver.ThreadPage, error) {
	// An index keeps Codex's database up with the rollouts that are not archived.
	if params.StateDBOnly = c.resident(false) != nil && !params.Archived; params.StateDBOnly {
		return conn.ListThreads(ctx, params)
	}
	return c.pager.Native(ctx, conn, dir, params)
}

// forget takes a thread that is archived or gone out of the next page.
func (c *homeCatalog) forget(id string) {
	if index := c.resident(false); index != nil {
		index.Forget(id)
	}
}

func (c *homeCatalog) close() {
	c.mu.Lock()
	index := c.index
	c.index, c.closed = nil, true
	c.mu.Unlock()
	if index != nil {
		index.Close()
	}
}

// readFiles is read, and also gives the folder of the App Server's threads.
func (h *home) readFiles(ctx context.Context) (*appserver.Lease, string, error) {
	lease, err := h.read(ctx)
	if err != nil {
		return nil, "", err
	}
	return lease, h.files(lease.Conn), nil
}

func errBadCursor() *Error { return nativeError(appserver.ErrInvalidCursor, "") }
