package codexsup

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// setup is one set of Settings resolved into agents and homes. It never changes.
type setup struct {
	Settings
	agents map[string]*agent
	// homes is keyed by connection.
	homes     map[string]*home
	endpoints []*endpoint
	// replaced is closed once another setup is in force.
	replaced chan struct{}
}

type agent struct {
	name    string
	harness Harness
	// hosts are the agent's local catalog hosts, the supervision home first.
	hosts []localHost
	// ordinary is where the agent's unlocked Chats run.
	ordinary *home
}

// localHost is a home under the name that the catalog gives it.
type localHost struct {
	id, label string
	*home
}

// Settings returns the settings in force. Do not change their slices or maps.
func (s *Supervisor) Settings() Settings { return s.setup.Load().Settings }

// Configure puts new settings in force. What they forbid is refused from the
// next native write on; running turns finish on the connection that they have.
// Settings with a mistake change nothing.
func (s *Supervisor) Configure(settings Settings) error {
	if err := s.caller.Require(ScopeAdmin); err != nil {
		return err
	}
	return s.reconfigure(func(Settings) Settings { return settings })
}

func (c *core) reconfigure(change func(Settings) Settings) error {
	c.configuring.Lock()
	defer c.configuring.Unlock()
	if c.open.Err() != nil {
		return errClosed()
	}
	old := cmp.Or(c.setup.Load(), &setup{replaced: make(chan struct{})})
	settings := change(old.Settings)
	named := settings
	named.Agents = slices.Concat([]string{MainAgent}, settings.Agents, slices.Collect(maps.Keys(c.opts.Agents)))
	if err := named.Validate(); err != nil {
		return ErrInvalidArgument.Errorf("the settings have a mistake").because(err)
	}
	next := &setup{Settings: settings, agents: map[string]*agent{}, homes: map[string]*home{}, replaced: make(chan struct{})}
	for name, harness := range c.opts.Agents {
		policy := Settings{AppServer: AppServer{ApprovalPolicy: harness.ApprovalPolicy, Sandbox: harness.Sandbox}}
		if err := policy.Validate(); err != nil {
			return ErrInvalidArgument.Errorf("the harness of agent %s has a mistake", name).because(err)
		}
	}
	names := slices.Compact(slices.Sorted(slices.Values(named.Agents)))
	for _, name := range names {
		next.agents[name] = c.newAgent(name, names, old, next)
	}
	next.endpoints = c.newEndpoints(old, next)
	c.setup.Store(next)
	close(old.replaced)
	old.retireEndpoints(next)
	for connection, h := range old.homes {
		if next.homes[connection] != h {
			h.retire()
		}
	}
	// Each other home costs a Codex process, and so waits until it is listed.
	next.agents[MainAgent].hosts[0].catalog.resident(c.opts.Resident && !next.CatalogDisabled)
	return nil
}

func (c *core) newAgent(name string, everyone []string, old, next *setup) *agent {
	server := next.AppServer
	server.ClearEnv = slices.Concat(server.ClearEnv, next.tokenVariables())
	homeAt := func(server AppServer, dir string) *home {
		spec := newHomeSpec(server, dir)
		h := cmp.Or(next.homes[spec.connection], old.homes[spec.connection])
		if h == nil || !reflect.DeepEqual(h.homeSpec, spec) {
			h = c.newHome(spec)
			c.homes = append(c.homes, h)
		}
		next.homes[spec.connection] = h
		return h
	}

	harness, own := c.opts.Agents[name]
	if !own {
		harness = c.opts.Agents[MainAgent]
	}
	harness.Sandboxed = harness.Sandboxed || slices.Contains(next.Sandboxed, name) || slices.Contains(next.Sandboxed, "*")
	harness.ApprovalPolicy = cmp.Or(harness.ApprovalPolicy, server.ApprovalPolicy)
	harness.Sandbox = cmp.Or(harness.Sandbox, server.Sandbox)

	dir := c.opts.CodexHome
	if server.SupervisionScope() == AgentHome {
		dir = c.agentHome(name)
	}
	supervised := homeAt(server, dir)
	a := &agent{name: name, harness: harness, hosts: []localHost{{LocalHost, "Local Codex", supervised}}, ordinary: supervised}
	if server.HomeScope == "" && server.transport() != appserver.WebSocket {
		private := server
		private.Transport, private.URL = appserver.Stdio, ""
		a.ordinary = homeAt(private, c.agentHome(name))
	}
	if server.transport() != appserver.Stdio {
		return a
	}

	others := []Home{{Path: c.opts.CodexHome}}
	for _, other := range everyone {
		others = append(others, Home{Path: c.agentHome(other), Label: other})
	}
	for _, other := range append(others, next.Homes...) {
		if !isDir(other.Path) {
			continue
		}
		h := homeAt(server, other.Path)
		if !slices.ContainsFunc(a.hosts, func(known localHost) bool { return known.home == h }) {
			label := "Local Codex · " + cmp.Or(other.Label, filepath.Base(other.Path))
			a.hosts = append(a.hosts, localHost{LocalHost + ":" + h.homeID, label, h})
		}
	}
	return a
}

func (c *core) agentHome(name string) string {
	return filepath.Join(c.opts.StateDir, "agents", name, "codex-home")
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// agent returns the named agent, or the main one for "".
func (u *setup) agent(name string) (*agent, error) {
	a, known := u.agents[cmp.Or(name, MainAgent)]
	if !known {
		return nil, ErrInvalidArgument.Errorf("there is no agent %q; the agents are %q", name, slices.Sorted(maps.Keys(u.agents)))
	}
	return a, nil
}

// host returns the local host with that id, or the supervision home for "".
func (a *agent) host(id string) (localHost, bool) {
	i := slices.IndexFunc(a.hosts, func(h localHost) bool { return h.id == cmp.Or(id, LocalHost) })
	if i < 0 {
		return localHost{}, false
	}
	return a.hosts[i], true
}

// home returns the home at the end of a route. There is none to fall back to.
func (u *setup) home(route model.Route) (*home, error) {
	h, configured := u.homes[route.Connection]
	if !configured {
		return nil, ErrUnavailable.Errorf("the Chat belongs to a Codex home or connection that is not configured now; restore CODEX_HOME and the appServer settings that it was made with")
	}
	return h, nil
}
