package codexsup

import (
	"context"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/internal/agenttools"
	"github.com/codexsup/go-sdk/codexsup/internal/browse"
	"github.com/codexsup/go-sdk/codexsup/internal/chats"
	"github.com/codexsup/go-sdk/codexsup/internal/doctor"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

// parts is the state that every view of one Supervisor shares. Each internal
// package is handed the parts that it needs, and no others.
type parts struct {
	opts     Options
	life     *life.Life
	store    *records.Store
	homes    *homes.Registry
	nodes    *fleet.Nodes
	turns    turns.Table
	loaded   driver.LoadedThreads
	listing  browse.Listing
	search   searchState
	status   statusState
	transfer transferState
	close    func() error
}

func openParts(ctx context.Context, opts Options) (*parts, error) {
	db := opts.Store
	if db == nil {
		var err error
		if db, err = sqlite.Open(ctx, opts.StateDir); err != nil {
			return nil, explain.Store(err)
		}
	}
	p := &parts{opts: opts, life: life.Begin(opts.Logger)}
	agents := map[string]homes.Harness{}
	for name, harness := range opts.Agents {
		agents[name] = harness.servedBy(p)
	}
	p.store, p.nodes = records.New(p.life, db), fleet.New(p.life, opts.Fleet)
	p.homes = homes.New(p.life, homes.Options{
		StateDir: opts.StateDir, CodexHome: opts.CodexHome, Store: db, SharedStore: opts.Store != nil, Agents: agents,
		Resident: opts.Resident, OnStarting: opts.OnStarting, AppServer: opts.AppServer,
	})
	p.search.open(p)
	p.status.open(p)
	p.transfer.open(p)
	p.close = sync.OnceValue(func() error {
		p.life.End()
		p.search.close()
		p.status.close()
		p.transfer.close()
		p.loaded.Clear()
		p.homes.Close()
		if opts.Store != nil {
			return nil
		}
		return db.Close()
	})
	return p, nil
}

func (s *Supervisor) targets() *target.Locator {
	return &target.Locator{Life: s.life, Store: s.store, Homes: s.homes, Nodes: s.nodes, Caller: s.caller}
}

func (s *Supervisor) driver() *driver.Driver {
	return &driver.Driver{
		Life: s.life, Store: s.store, Homes: s.homes, Nodes: s.nodes, Targets: s.targets(),
		Turns: &s.turns, Loaded: &s.loaded, IdleRelease: s.opts.IdleRelease, Caller: s.caller,
		Erased: s.search.indexes.Forget,
	}
}

func (s *Supervisor) chats() *chats.Service {
	return &chats.Service{
		Life: s.life, Store: s.store, Homes: s.homes, Nodes: s.nodes, Targets: s.targets(),
		Turns: &s.turns, Driver: s.driver(), Caller: s.caller,
	}
}

func (s *Supervisor) browser() *browse.Browser {
	return &browse.Browser{
		Life: s.life, Store: s.store, Homes: s.homes, Nodes: s.nodes, Targets: s.targets(),
		Listing: &s.listing, Caller: s.caller,
	}
}

func (s *Supervisor) doctor() *doctor.Doctor {
	name := "The store in " + s.opts.StateDir
	if s.opts.Store != nil {
		name = "The host's store"
	}
	return &doctor.Doctor{Life: s.life, Store: s.store, Homes: s.homes, Targets: s.targets(), Chats: s.Chats, StoreName: name, Caller: s.caller}
}

func (s *Supervisor) tools() *agenttools.Toolbox {
	return &agenttools.Toolbox{Life: s.life, Store: s.store, Homes: s.homes, Driver: s.driver(), Caller: s.caller}
}
