package driver

import (
	"context"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
)

// Driver runs operations with one caller's rights.
type Driver struct {
	Life    *life.Life
	Store   *records.Store
	Homes   *homes.Registry
	Nodes   *fleet.Nodes
	Targets *target.Locator
	Turns   *turns.Table
	Loaded  *LoadedThreads
	// IdleRelease is how long a Chat keeps its thread loaded after a turn.
	IdleRelease time.Duration
	Caller      api.Caller
	// Erased is told of a home from which threads were erased.
	Erased func(context.Context, *homes.Home) error
	// gate, if set, is one more check before each native write.
	gate func() error
}

func (s Driver) as(caller api.Caller) *Driver {
	s.Caller, s.gate = caller, nil
	return &s
}

// asOwner is for letting go and cleaning up, which must not depend on the
// rights that the last caller has by then.
func (s *Driver) asOwner() *Driver { return s.as(api.Caller{Scopes: []api.Scope{api.ScopeAdmin}}) }

// Gated is the driver with one more check before each native write.
func (s Driver) Gated(gate func() error) *Driver {
	s.gate = gate
	return &s
}
