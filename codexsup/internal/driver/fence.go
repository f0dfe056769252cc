package driver

import (
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/model"
)

// fence is checked under the connection's write lock before every attempt at
// the effect's write.
func (o *operation) fence(e model.Effect) appserver.Fence {
	if !e.Fenced {
		return nil
	}
	return func() error {
		if err := o.revoked(); err != nil {
			return err
		}
		if o.Lease.Retired() || o.home != nil && o.s.Homes.Current().ByConnection[o.home.Connection] != o.home {
			return explain.Superseded()
		}
		return nil
	}
}

// revoked says why the operation may write no more, wherever it would write.
func (o *operation) revoked() error {
	if err := o.s.Caller.Require(api.ScopeWrite); err != nil {
		return err
	}
	if o.s.gate != nil {
		if err := o.s.gate(); err != nil {
			return err
		}
	}
	if err := o.lostOwner(); err != nil {
		return err
	}
	setup := o.s.Homes.Current()
	now, was := setup.ByName[o.Agent.Name], o.Agent.Harness
	switch {
	case o.s.Life.Open.Err() != nil:
		return life.Closed()
	case o.ctx.Err() != nil:
		return api.AsError(o.ctx.Err())
	case o.Chat.Locked && setup.Supervision == api.Off:
		return explain.Refusal(model.SwitchedOff, "")
	case setup.CatalogDisabled && slices.Contains([]model.Verb{model.Archive, model.Relay, model.Exec}, o.Req.Verb):
		return explain.CatalogDisabled()
	case now == nil, now.Harness.Sandbox != was.Sandbox, now.Harness.ApprovalPolicy != was.ApprovalPolicy, now.Harness.Sandboxed != was.Sandboxed:
		return explain.Superseded()
	}
	return nil
}

// lostOwner is for a store across a network, where the operation's claims can end
// while its process lives.
func (o *operation) lostOwner() error {
	if !o.s.Store.Alive(o.Req.Owner) {
		return api.ErrUnavailable.Errorf("the link to the store was lost, so this was stopped; try again")
	}
	return nil
}
