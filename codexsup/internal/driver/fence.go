package driver

import (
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
		if err := o.Revoked(); err != nil {
			return err
		}
		if o.Lease.Retired() || o.s.Homes.Current().ByConnection[o.home.Connection] != o.home {
			return explain.Superseded()
		}
		return nil
	}
}

// Revoked says why the operation may write no more, wherever it would write.
func (o *operation) Revoked() error {
	if err := o.s.Caller.Require(api.ScopeWrite); err != nil {
		return err
	}
	if o.s.gate != nil {
		if err := o.s.gate(); err != nil {
			return err
		}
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
	case o.Req.Key == "" && setup.CatalogDisabled:
		return explain.CatalogDisabled()
	case now == nil, now.Harness.Sandbox != was.Sandbox, now.Harness.ApprovalPolicy != was.ApprovalPolicy, now.Harness.Sandboxed != was.Sandboxed:
		return explain.Superseded()
	}
	return nil
}
