package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

type transcriptParams struct {
	codexsup.Ref
	codexsup.Page
}

var transcriptMethod = reading("codexsup.transcript", func(ctx context.Context, c *call, p transcriptParams) (codexsup.Transcript, error) {
	return c.sup.Transcript(ctx, p.Ref, p.Page)
})

// Transcript is [codexsup.Supervisor.Transcript].
func (c *Client) Transcript(ctx context.Context, ref codexsup.Ref, page codexsup.Page) (codexsup.Transcript, error) {
	return transcriptMethod.ask(ctx, c, transcriptParams{ref, page})
}
