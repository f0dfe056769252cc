package codexsup

import (
	"context"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// Release frees a Chat's thread, so that Codex itself can resume it at once.
// The Chat stays bound, and takes in the turns that are added there. An idle
// Chat does this by itself after [Options.IdleRelease].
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

// releaseWhenIdle acts as the owner: letting go must not depend on the rights
// that the last sender has by then.
func (c *core) releaseWhenIdle(key string, thread model.Place) {
	c.loaded.whenIdle(thread, max(c.opts.IdleRelease, pollInterval), func() {
		if _, err := c.owner().Release(c.open, key); err != nil {
			// Another process may have the claim, and be waiting for the thread.
			c.releaseWhenIdle(key, thread)
		}
	})
}
