package driver

import (
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// releaseRetry is the pause after an idle thread could not be freed: because
// its descendants work on, or because another process has the Chat's claim and
// may be waiting for this very thread.
const releaseRetry = 5 * time.Second

func (c *Driver) releaseWhenIdle(place model.Place) {
	c.Loaded.whenIdle(place, max(c.IdleRelease, PollInterval), func(again func(time.Duration)) {
		c.Life.Spawn(func() {
			if c.descendantWorks(place) || c.releaseIdle(place) != nil {
				again(releaseRetry)
			}
		})
	})
}

// descendantWorks reports whether a release would cut a descendant short. One
// that waits for an answer does not count, since no turn is there to give it.
func (c *Driver) descendantWorks(place model.Place) bool {
	thread := c.Loaded.get(place)
	if thread == nil {
		return false
	}
	descendants, err := thread.conn.Descendants(c.Life.Open, place.Thread)
	return err == nil && slices.ContainsFunc(descendants, func(d appserver.Thread) bool {
		return d.Status.Type == appserver.StatusActive && len(d.Status.ActiveFlags) == 0
	})
}

// releaseIdle acts as the owner: letting go must not depend on the rights that
// the last sender has by then, nor on its agent.
func (c *Driver) releaseIdle(place model.Place) error {
	a, err := c.Homes.Current().Agent(api.MainAgent)
	if err != nil {
		return err
	}
	return c.as(api.Caller{Scopes: []api.Scope{api.ScopeAdmin}}).NewOperation(c.Life.Open, a, model.Request{Verb: model.Free, Route: model.Route{Host: place.Host}, Thread: place.Thread}).Run()
}
