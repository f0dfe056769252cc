package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

type imageParams struct {
	chatRef
	ID string `json:"id"`
}

var imageMethod = reading("codexsup.image", func(ctx context.Context, c *call, p imageParams) (codexsup.Image, error) {
	return c.sup.Image(ctx, p.Key, p.ID)
})

// Image is [codexsup.Supervisor.Image].
func (c *Client) Image(ctx context.Context, key, id string) (codexsup.Image, error) {
	return imageMethod.ask(ctx, c, imageParams{chatRef{key}, id})
}
