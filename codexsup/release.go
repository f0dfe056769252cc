package codexsup

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// Release frees a Chat's thread, so that Codex itself can resume it at once.
// The Chat stays bound, and takes in the turns that are added there. An idle
// Chat does this by itself after [Options.IdleRelease].
//
// Threads that it spawned are freed with it. Release interrupts one that is still
// working, where an idle Chat waits for it.
func (s *Supervisor) Release(ctx context.Context, key string) (Handoff, error) {
	o, err := s.onChat(ctx, ScopeWrite, model.Release, key)
	if err != nil {
		return Handoff{}, err
	}
	if err := o.run(); err != nil {
		return Handoff{}, err
	}
	handoff := Handoff{ThreadID: o.chat.Thread, Command: "codex resume " + o.chat.Thread}
	// Only an admin may learn where a Codex home is.
	h := s.setup.Load().homes[o.chat.Route.Connection]
	if h != nil && h.dir != "" && h.dir != realPath(s.opts.CodexHome) && s.caller.Can(ScopeAdmin) {
		handoff.Command = "CODEX_HOME='" + strings.ReplaceAll(h.dir, "'", `'\''`) + "' " + handoff.Command
	}
	return handoff, nil
}

// releaseRetry is the pause after an idle thread could not be freed: because
// its descendants work on, or because another process has the Chat's claim and
// may be waiting for this very thread.
const releaseRetry = 5 * time.Second

func (c *core) releaseWhenIdle(place model.Place) {
	c.loaded.whenIdle(place, max(c.opts.IdleRelease, pollInterval), func(again func(time.Duration)) {
		c.spawn(func() {
			if c.descendantWorks(place) || c.releaseIdle(place) != nil {
				again(releaseRetry)
			}
		})
	})
}

// descendantWorks reports whether a release would cut a descendant short. One
// that waits for an answer does not count, since no turn is there to give it.
func (c *core) descendantWorks(place model.Place) bool {
	thread := c.loaded.get(place)
	if thread == nil {
		return false
	}
	descendants, err := thread.conn.Descendants(c.open, place.Thread)
	return err == nil && slices.ContainsFunc(descendants, func(d appserver.Thread) bool {
		return d.Status.Type == appserver.StatusActive && len(d.Status.ActiveFlags) == 0
	})
}

// releaseIdle acts as the owner: letting go must not depend on the rights that
// the last sender has by then, nor on its agent.
func (c *core) releaseIdle(place model.Place) error {
	a, err := c.setup.Load().agent(MainAgent)
	if err != nil {
		return err
	}
	return c.owner().newOperation(c.open, a, model.Request{Verb: model.Free, Route: model.Route{Host: place.Host}, Thread: place.Thread}).run()
}
