package homes

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/store"
)

// Options are the Supervisor's options that say where and how Codex runs.
type Options struct {
	StateDir, CodexHome string
	// Store notes which home is where. SharedStore says that it lies outside the
	// state folder, so that other machines may use it too.
	Store       store.Store
	SharedStore bool
	Agents      map[string]Harness
	Resident    bool
	OnStarting  func(waited time.Duration)
	AppServer   func(*appserver.Options)
}

// Registry keeps the settings in force, and the homes and endpoints that they name.
type Registry struct {
	Opts  Options
	life  *life.Life
	setup atomic.Pointer[setup]
	// configuring serializes the making of setups, and guards homes and endpoints.
	configuring sync.Mutex
	// homes is every home ever set up, since a replaced one may still run a turn.
	homes     []*Home
	endpoints []*Endpoint
}

// New has no setup until it is first configured.
func New(l *life.Life, opts Options) *Registry { return &Registry{Opts: opts, life: l} }

// Current is the setup in force.
func (c *Registry) Current() *setup { return c.setup.Load() }

// Close stops every Codex.
func (c *Registry) Close() {
	c.configuring.Lock()
	defer c.configuring.Unlock()
	var closing sync.WaitGroup
	for _, h := range c.homes {
		closing.Go(h.close)
	}
	for _, e := range c.endpoints {
		closing.Go(func() { _ = e.Client.Close() })
	}
	closing.Wait()
}

// Configure puts new settings in force, unless they have a mistake.
func (c *Registry) Configure(settings api.Settings) error {
	c.configuring.Lock()
	err := c.configure(settings)
	c.configuring.Unlock()
	if err != nil {
		return err
	}
	for _, h := range c.Current().ByConnection {
		h.save()
	}
	return nil
}

func (c *Registry) configure(settings api.Settings) error {
	if c.life.Open.Err() != nil {
		return life.Closed()
	}
	old := cmp.Or(c.setup.Load(), &setup{Replaced: make(chan struct{})})
	named := settings
	named.Agents = slices.Concat([]string{api.MainAgent}, settings.Agents, slices.Collect(maps.Keys(c.Opts.Agents)))
	if err := named.Validate(); err != nil {
		return api.ErrInvalidArgument.Errorf("the settings have a mistake").Because(err)
	}
	next := &setup{Settings: settings, registry: c, ByName: map[string]*Agent{}, ByConnection: map[string]*Home{}, Replaced: make(chan struct{})}
	for name, harness := range c.Opts.Agents {
		policy := api.Settings{AppServer: api.AppServer{ApprovalPolicy: harness.ApprovalPolicy, Sandbox: harness.Sandbox}}
		if err := policy.Validate(); err != nil {
			return api.ErrInvalidArgument.Errorf("the harness of agent %s has a mistake", name).Because(err)
		}
	}
	names := slices.Compact(slices.Sorted(slices.Values(named.Agents)))
	making := &making{Registry: c, old: old, next: next, found: map[string]identity{}}
	for _, name := range names {
		next.ByName[name] = making.agent(name, names)
	}
	if making.err != nil {
		return making.err
	}
	next.endpoints = c.newEndpoints(old, next)
	c.setup.Store(next)
	close(old.Replaced)
	old.retireEndpoints(next)
	for connection, h := range old.ByConnection {
		if next.ByConnection[connection] != h {
			h.retire()
		}
	}
	// Each other home costs a Codex process, and so waits until it is listed.
	next.ByName[api.MainAgent].Hosts[0].Catalog.Resident(c.Opts.Resident && !next.CatalogDisabled)
	return nil
}
