package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

type archiveParams struct {
	codexsup.Ref
	codexsup.ArchiveOptions
}

var archiveMethod = writing("codexsup.archive", func(ctx context.Context, c *call, p archiveParams) (codexsup.Archived, error) {
	return c.sup.Archive(ctx, p.Ref, p.ArchiveOptions)
})

// Archive is [codexsup.Supervisor.Archive]. OpenClaw's Gateway has no dry run,
// and names no descendants.
func (c *Client) Archive(ctx context.Context, ref codexsup.Ref, opts codexsup.ArchiveOptions) (codexsup.Archived, error) {
	if !c.ours {
		return c.archiveAtOpenClaw(ctx, ref, opts)
	}
	return archiveMethod.ask(ctx, c, archiveParams{ref, opts})
}
