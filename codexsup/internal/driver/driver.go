package driver

import (
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Chat describes a Chat that an operation has just made or changed. The work
// is done, so a caller whose context has ended still hears of it.
func (c *Driver) Chat(key string) (api.Chat, error) {
	record, err := c.Store.Chat(c.Life.Alive, key)
	if err != nil {
		return api.Chat{}, err
	}
	return c.Describe(record), nil
}

func (c *Driver) Describe(record store.Chat) api.Chat {
	claimed := record.Claim.Owner != "" && c.Store.Alive(record.Claim.Owner)
	chat := api.Chat{
		Key: record.Key, Agent: record.Agent, State: record.Standing(claimed), Locked: record.Locked,
		Busy: claimed && !record.Claim.Brief, Title: record.Title, Cwd: record.Cwd,
		SourceThreadID: record.Source, ThreadID: record.Thread, ParentKey: record.Parent, Model: record.Model,
		CreatedAt: record.CreatedAt, UpdatedAt: record.UpdatedAt,
	}
	if chat.State == model.NonReady {
		chat.Cause = explain.NonReadyCause
	}
	if record.Route.Remote() {
		chat.HostID = record.Route.Host
	} else if a, known := c.Homes.Current().ByName[record.Agent]; known {
		for _, host := range a.Hosts {
			if host.HomeID == record.Route.Host {
				chat.HostID = host.ID
			}
		}
	}
	return chat
}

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
	// gate, if set, is one more check before each native write.
	gate func() error
}

func (s Driver) as(caller api.Caller) *Driver {
	s.Caller, s.gate = caller, nil
	return &s
}

// Gated is the driver with one more check before each native write.
func (s Driver) Gated(gate func() error) *Driver {
	s.gate = gate
	return &s
}
