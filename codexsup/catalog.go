package codexsup

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// homeCatalog is the catalog of one home.
type homeCatalog struct{ pager catalog.Pager }

func (c *homeCatalog) init(h *home) {
	c.pager.Home = catalog.Home{Connect: h.readFiles, Read: h.readThread}
	if !h.shared() {
		c.pager.Dir = h.dir
	}
}

func (c *homeCatalog) close()           {}
func (c *homeCatalog) forget(id string) {}

// readFiles is read, and also gives the folder of the App Server's threads.
func (h *home) readFiles(ctx context.Context) (*appserver.Lease, string, error) {
	lease, err := h.read(ctx)
	if err != nil {
		return nil, "", err
	}
	return lease, h.files(lease.Conn), nil
}

func (s *Supervisor) page(ctx context.Context, h *home, q catalog.Query) (catalog.Page, error) {
	return h.catalog.pager.Page(ctx, q)
}

func errBadCursor() *Error { return nativeError(appserver.ErrInvalidCursor, "") }

func (s *Supervisor) Watch(ctx context.Context, q Query) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) { yield(Change{}, ErrUnavailable.Errorf("not built yet")) }
}

func (s *Supervisor) Follow(ctx context.Context, ref Ref) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) { yield(Event{}, ErrUnavailable.Errorf("not built yet")) }
}

func (s *Supervisor) Diagnose(ctx context.Context, ref Ref) (Diagnosis, error) {
	return Diagnosis{}, ErrUnavailable.Errorf("not built yet")
}
