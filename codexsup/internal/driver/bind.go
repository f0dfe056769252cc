package driver

import (
	"cmp"
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Bind points an unlocked Chat at a thread, which with no HostID is on the
// Chat's own connection.
func (s *Driver) Bind(ctx context.Context, key string, ref api.Ref) (store.Chat, error) {
	o, err := s.OnChat(ctx, api.ScopeAdmin, model.Rebind, key)
	if err != nil {
		return store.Chat{}, err
	}
	t := target.Target{Agent: o.Agent, Home: o.Agent.Ordinary}
	if ref.Agent = o.Agent.Name; ref.HostID != "" {
		t, err = s.Targets.Locate(ref)
	} else {
		t.Thread, err = target.ThreadID(ref.ThreadID)
	}
	if err == nil {
		t, err = s.Targets.Complete(ctx, t)
	}
	if err == nil {
		err = o.bindTo(t.Route(), t.Thread).Run()
	}
	return o.Chat, err
}

func (o *operation) bindTo(route model.Route, thread string) *operation {
	o.Req.Route, o.Req.Thread = route, thread
	o.Change = func(d *store.Details) { d.Cwd = cmp.Or(o.seen.Cwd, d.Cwd) }
	return o
}

// Attach binds a Chat to a fork that was made for it, or archives the fork. A
// Chat cannot change threads in mid-turn, so then it takes effect as the turn ends.
func (s *Driver) Attach(key string, fork turns.Attachment) error {
	if turn := s.Turns.FindRunning(key, ""); turn != nil {
		return s.discardOn(turn.Reserve(fork), fork)
	}
	owner, release, err := s.newOwner()
	if err != nil {
		return err
	}
	defer release()
	return s.attach(owner, key, fork)
}

func (s *Driver) attach(owner, key string, fork turns.Attachment) error {
	err := fork.Gate()
	var o *operation
	if err == nil {
		o, err = s.Gated(fork.Gate).OnChat(s.Life.Alive, api.ScopeAdmin, model.Rebind, key)
	}
	if err == nil {
		err = o.bindTo(fork.Route, fork.Thread).runAs(owner)
	}
	return s.discardOn(err, fork)
}

// discardOn passes no gate of the caller's, since one that has shut may be the
// very refusal.
func (s *Driver) discardOn(refused error, fork turns.Attachment) error {
	if refused == nil {
		return nil
	}
	if s.cleanUp(model.Request{Verb: model.Discard, Route: fork.Route, Thread: fork.Thread, Maker: fork.Maker}) != nil {
		return api.AsError(refused).While("the fork %s was not attached, and could not be archived", fork.Thread)
	}
	return api.AsError(refused).While("the fork %s was not attached, and has been archived", fork.Thread)
}
