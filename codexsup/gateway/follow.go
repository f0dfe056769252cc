package gateway

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
)

var followMethod = streaming("codexsup.follow", func(ctx context.Context, c *call, ref codexsup.Ref) iter.Seq2[codexsup.Event, error] {
	return c.sup.Follow(ctx, ref)
})

// Follow is [codexsup.Supervisor.Follow]. It fails if the connection ends.
func (c *Client) Follow(ctx context.Context, ref codexsup.Ref) iter.Seq2[codexsup.Event, error] {
	return followMethod.follow(ctx, c, ref)
}
