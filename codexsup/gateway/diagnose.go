package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

var diagnoseMethod = reading("codexsup.diagnose", func(ctx context.Context, c *call, ref codexsup.Ref) (codexsup.Diagnosis, error) {
	return c.sup.Diagnose(ctx, ref)
})

// Diagnose is [codexsup.Supervisor.Diagnose].
func (c *Client) Diagnose(ctx context.Context, ref codexsup.Ref) (codexsup.Diagnosis, error) {
	return diagnoseMethod.ask(ctx, c, ref)
}
