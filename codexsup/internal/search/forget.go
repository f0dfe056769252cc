package search

import (
	"context"
	"os"
	"path/filepath"

	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/search/index"
)

// Forget takes the text of deleted threads out of a home's index now, if it has one.
func (all *Indexes) Forget(ctx context.Context, h *homes.Home) error {
	if _, err := os.Stat(all.pathOf(h.Dir)); err != nil {
		return nil
	}
	return all.use(ctx, h, func(ctx context.Context, ix *index.Index) error { return ix.Update(ctx) })
}

func (all *Indexes) pathOf(dir string) string {
	return filepath.Join(all.StateDir, "search", records.Digest(dir)[:16]+".sqlite")
}
