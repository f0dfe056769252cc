package homes

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// homeCatalog is the catalog of one home: straight from Codex, until something
// starts its index.
type homeCatalog struct {
	Pager catalog.Pager
	log   *slog.Logger

	mu     sync.Mutex
	index  *catalog.Index
	closed bool
}

func (c *homeCatalog) init(h *Home, log *slog.Logger) {
	c.Pager.Home, c.log = catalog.Home{Connect: h.ReadFiles, Read: h.readListed}, log
	if !h.Shared() {
		c.Pager.Dir = h.Dir
		c.Pager.Kept = filepath.Join(h.registry.Opts.StateDir, "catalog", records.Digest(h.Dir + "\x00" + h.HomeID)[:16]+".rows")
	}
}

// Resident returns the index, and starts it if asked to. It is nil if there is
// none, as once the home is closed.
func (c *homeCatalog) Resident(start bool) *catalog.Index {
	c.mu.Lock()
	defer c.mu.Unlock()
	if start && c.index == nil && !c.closed {
		c.index = catalog.NewIndex(c.Pager.Home, c.log)
	}
	return c.index
}

func (c *homeCatalog) Page(ctx context.Context, q catalog.Query, resident bool) (catalog.Page, error) {
	if index := c.Resident(resident); index != nil {
		if page, served, err := index.Page(ctx, q); served || err != nil {
			return page, err
		}
	}
	return c.Pager.Page(ctx, q)
}

// Native makes one of Codex's own lists, with the rollouts that were copied in.
func (c *homeCatalog) Native(ctx context.Context, conn *appserver.Conn, dir string, params appserver.ListParams) (appserver.ThreadPage, error) {
	// An index keeps Codex's database up with the rollouts that are not archived.
	if params.StateDBOnly = c.Resident(false) != nil && !params.Archived; params.StateDBOnly {
		return conn.ListThreads(ctx, params)
	}
	return c.Pager.Native(ctx, conn, dir, params)
}

// Forget takes a thread that is archived or gone out of the next page.
func (c *homeCatalog) Forget(id string) {
	if index := c.Resident(false); index != nil {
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

// ReadFiles is read, and also gives the folder of the App Server's threads.
func (h *Home) ReadFiles(ctx context.Context) (*appserver.Lease, string, error) {
	lease, err := h.Read(ctx)
	if err != nil {
		return nil, "", err
	}
	return lease, h.Files(lease.Conn), nil
}
