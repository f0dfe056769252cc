package homes

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// setup is one set of Settings resolved into agents and homes. It never changes.
type setup struct {
	api.Settings
	ByName map[string]*Agent
	// ByConnection is keyed by connection.
	ByConnection map[string]*Home
	endpoints    []*Endpoint
	registry     *Registry
	// Replaced is closed once another setup is in force.
	Replaced chan struct{}
}

// Agent is one configured agent, with its harness and its homes.
type Agent struct {
	Name    string
	Harness Harness
	// Hosts are the agent's local catalog hosts, the supervision home first.
	Hosts []Host
	// Ordinary is where the agent's unlocked Chats run.
	Ordinary *Home
}

// Host is a home under the name that the catalog gives it.
type Host struct {
	ID, Label string
	*Home
}

// making is a setup on its way to being in force.
type making struct {
	*Registry
	old, next *setup
	// found has the homes that are identified so far, by their real paths.
	found map[string]identity
	err   error
}

func (c *making) identity(dir string) identity {
	path := RealPath(dir)
	if _, done := c.found[path]; !done && c.err == nil {
		var taken []string
		for _, other := range c.found {
			taken = append(taken, other.id)
		}
		c.found[path], c.err = c.identify(dir, taken)
	}
	return c.found[path]
}

// home keeps the connections of a home that has not changed.
func (c *making) home(server api.AppServer, dir string) *Home {
	// The stamp comes first, so that a change from here on is noticed.
	mark, found := stampOf(dir, markFile), identity{}
	if server.ActualTransport() != appserver.WebSocket {
		found = c.identity(dir)
	}
	spec := newHomeSpec(server, dir, found.id)
	if h := c.next.ByConnection[spec.Connection]; h != nil && reflect.DeepEqual(h.homeSpec, spec) {
		return h
	}
	h := c.old.ByConnection[spec.Connection]
	if h == nil || !reflect.DeepEqual(h.homeSpec, spec) || !h.inPlace() {
		h = c.newHome(spec, dir)
		h.mark.Store(&mark)
		h.unsaved.Store(found.unsaved)
		c.homes = append(c.homes, h)
	}
	c.next.ByConnection[spec.Connection] = h
	return h
}

func (c *making) agent(name string, everyone []string) *Agent {
	next := c.next
	server := next.AppServer
	server.ClearEnv = slices.Concat(server.ClearEnv, tokenVariables(next.Settings))

	harness, own := c.Opts.Agents[name]
	if !own {
		harness = c.Opts.Agents[api.MainAgent]
	}
	harness.Sandboxed = harness.Sandboxed || slices.Contains(next.Sandboxed, name) || slices.Contains(next.Sandboxed, "*")
	harness.ApprovalPolicy = cmp.Or(harness.ApprovalPolicy, server.ApprovalPolicy)
	harness.Sandbox = cmp.Or(harness.Sandbox, server.Sandbox)

	dir := c.Opts.CodexHome
	if server.SupervisionScope() == api.AgentHome {
		dir = c.agentHome(name)
	}
	supervised := c.home(server, dir)
	a := &Agent{Name: name, Harness: harness, Hosts: []Host{{api.LocalHost, "Local Codex", supervised}}, Ordinary: supervised}
	if server.HomeScope == "" && server.ActualTransport() != appserver.WebSocket {
		private := server
		private.Transport, private.URL = appserver.Stdio, ""
		a.Ordinary = c.home(private, c.agentHome(name))
	}
	if server.ActualTransport() != appserver.Stdio {
		return a
	}

	others := []api.Home{{Path: c.Opts.CodexHome}}
	for _, other := range everyone {
		others = append(others, api.Home{Path: c.agentHome(other), Label: other})
	}
	for _, other := range append(others, next.Homes...) {
		if !IsDir(other.Path) {
			continue
		}
		h := c.home(server, other.Path)
		if !slices.ContainsFunc(a.Hosts, func(known Host) bool { return known.Home == h }) {
			label := "Local Codex · " + cmp.Or(other.Label, filepath.Base(other.Path))
			a.Hosts = append(a.Hosts, Host{api.LocalHost + ":" + h.WireID, label, h})
		}
	}
	return a
}

func (c *Registry) agentHome(name string) string {
	return filepath.Join(c.Opts.StateDir, "agents", name, "codex-home")
}

// IsDir reports whether there is a folder at the path.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Agent returns the named agent, or the main one for "", with its homes as they are now.
func (u *setup) Agent(name string) (*Agent, error) {
	a, known := u.checked().ByName[cmp.Or(name, api.MainAgent)]
	if !known {
		return nil, api.ErrInvalidArgument.Errorf("there is no agent %q; the agents are %q", name, slices.Sorted(maps.Keys(u.ByName)))
	}
	return a, nil
}

// Host returns the local host with that id, or the supervision home for "".
func (a *Agent) Host(id string) (Host, bool) {
	i := slices.IndexFunc(a.Hosts, func(h Host) bool { return h.ID == cmp.Or(id, api.LocalHost) })
	if i < 0 {
		return Host{}, false
	}
	return a.Hosts[i], true
}

// Home returns the home at the end of a route. There is none to fall back to.
func (u *setup) Home(route model.Route) (*Home, error) {
	u = u.checked()
	if h, configured := u.ByConnection[route.Connection]; configured {
		return h, nil
	}
	for _, h := range u.ByConnection {
		if h.HomeID == route.Host {
			return nil, api.ErrUnavailable.Errorf("the Chat was made over another connection to its Codex home; set appServer.transport and appServer.url back, or close the Chat").Lasting()
		}
	}
	return nil, api.ErrUnavailable.Errorf("the Chat's Codex home was moved or replaced, or is not configured now; put it back, " +
		"restore CODEX_HOME and the appServer settings that the Chat was made with, or close the Chat").Lasting()
}
