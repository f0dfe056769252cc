package gateway

import (
	"context"
	"log/slog"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// audit counts a call, and logs it if it writes or was forbidden. Of the params
// it logs only names and decisions, and of an error only its code, since the
// rest can hold a thread's text.
func (c *call) audit(ctx context.Context, method string, writes bool, params jsonx.Raw, began time.Time, err error) {
	outcome := "ok"
	if err != nil {
		outcome = string(codexsup.AsError(err).Code)
	}
	c.server.tally.call(method, outcome, time.Since(began))
	log := c.server.opts.Logger
	if !writes && outcome != string(codexsup.ErrForbidden.Code) || !log.Enabled(ctx, slog.LevelInfo) {
		return
	}
	facts := []any{"method", method, "outcome", outcome, "who", c.token.name, "from", c.from}
	s := jsonx.Scan(params)
	for name := range s.Members() {
		switch member := string(name); member {
		case "sessionKey", "key", "threadId", "hostId", "nodeId", "deviceId", "requestId", "decision":
			const most = 16
			if s.Peek() == '"' && len(facts) < 2*most {
				facts = append(facts, member, printable(s.Text()))
			}
		}
	}
	log.Info("a call", facts...)
}
