package codexsup

import (
	"context"

	"github.com/codexsup/go-sdk/model"
)

// Continue returns the Chat for a catalog thread, and makes it the first time.
//
// For a local thread the Chat is a branch: it holds a bounded mirror of the
// visible messages, and its first turn starts a new native thread. The source
// is only ever read. For a thread on a paired node, which needs [ScopeAdmin],
// the Chat's turns run on that very thread.
func (s *Supervisor) Continue(ctx context.Context, ref Ref) (Chat, error) {
	t, err := s.locate(ref)
	if err != nil {
		return Chat{}, err
	}
	// A caller whom the model will refuse learns nothing from a short id.
	if t.home != nil || s.caller.Can(ScopeAdmin) {
		if t, err = s.complete(ctx, t); err != nil {
			return Chat{}, err
		}
	}
	o := s.newOperation(ctx, t.agent, model.Request{Verb: model.Continue, Key: branchKey(t.agent, t.route(), t.thread), Route: t.route(), Thread: t.thread})
	if err := o.run(); err != nil {
		return Chat{}, err
	}
	if s.opts.Resident && t.home != nil {
		s.spawn(func() { s.warmUp(t.home) })
	}
	return s.chat(o.req.Key)
}

// warmUp starts the Codex that will run turns while the person is still typing.
func (s *Supervisor) warmUp(h *home) {
	if lease, err := h.acquire(s.open, h.runner); err == nil {
		lease.Release()
	}
}

func chatKey(a *agent, name string) string { return "agent:" + a.name + ":" + name }

// branchKey is OpenClaw's key for the Chat of a source. That it follows from
// the source is what makes Continue give one Chat.
func branchKey(a *agent, route model.Route, thread string) string {
	kind := "supervision"
	if route.Remote() {
		kind = "node-session"
	}
	return chatKey(a, "harness:codex:"+kind+":"+sha256Hex(`["`+route.Host+`","`+thread+`"]`))
}

// Abandon removes a Chat that never had a thread of its own: a branch before
// its first turn, or a non-ready fork. The source can then be archived.
func (s *Supervisor) Abandon(ctx context.Context, key string) error {
	o, err := s.onChat(ctx, ScopeWrite, model.Abandon, key)
	if err != nil {
		return err
	}
	return o.run()
}
