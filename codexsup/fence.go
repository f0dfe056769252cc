package codexsup

import (
	"errors"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// errSuperseded is the cause when a write was held back only because its
// connection or configuration had been replaced. A new attempt would get the
// current ones.
var errSuperseded = errors.New("the connection or its settings were replaced")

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
		if o.lease.Retired() || o.s.setup.Load().homes[o.home.connection] != o.home {
			return superseded()
		}
		return nil
	}
}

// revoked says why the operation may write no more, wherever it would write.
func (o *operation) revoked() error {
	if err := o.s.caller.Require(ScopeWrite); err != nil {
		return err
	}
	if o.s.gate != nil {
		if err := o.s.gate(); err != nil {
			return err
		}
	}
	setup := o.s.setup.Load()
	now, was := setup.agents[o.agent.name], o.agent.harness
	switch {
	case o.s.open.Err() != nil:
		return errClosed()
	case o.ctx.Err() != nil:
		return AsError(o.ctx.Err())
	case o.chat.Locked && setup.Supervision == Off:
		return refusal(model.SwitchedOff, "")
	case o.req.Key == "" && setup.CatalogDisabled:
		return errCatalogDisabled()
	case now == nil, now.harness.Sandbox != was.Sandbox, now.harness.ApprovalPolicy != was.ApprovalPolicy, now.harness.Sandboxed != was.Sandboxed:
		return superseded()
	}
	return nil
}

func superseded() *Error {
	return ErrUnavailable.Errorf("the connection to Codex changed before this was sent; try again").because(errSuperseded)
}
