package gateway

import (
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

var eventStarting = event("codexsup.starting", (*Client).hearStarting)

type startingEvent struct {
	WaitedMs int64 `json:"waitedMs"`
}

// Starting tells the clients that wait for a reply that Codex is slow to
// start. Give it to the Supervisor as [codexsup.Options.OnStarting].
func (g *Gateway) Starting(waited time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.announce(eventStarting, startingEvent{waited.Milliseconds()}, (*operator).waits)
}

func (c *Client) hearStarting(payload jsonx.Raw) {
	var event startingEvent
	if c.opts.OnStarting != nil && jsonx.Unmarshal(payload, &event) == nil {
		c.opts.OnStarting(time.Duration(event.WaitedMs) * time.Millisecond)
	}
}
