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
	// Replaced is closed once another setup is in force.
	Replaced chan struct{}
}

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

func (c *Registry) newAgent(name string, everyone []string, old, next *setup) *Agent {
	server := next.AppServer
	server.ClearEnv = slices.Concat(server.ClearEnv, tokenVariables(next.Settings))
	homeAt := func(server api.AppServer, dir string) *Home {
		spec := newHomeSpec(server, dir)
		h := cmp.Or(next.ByConnection[spec.Connection], old.ByConnection[spec.Connection])
		if h == nil || !reflect.DeepEqual(h.homeSpec, spec) {
			h = c.newHome(spec)
			c.homes = append(c.homes, h)
		}
		next.ByConnection[spec.Connection] = h
		return h
	}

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
	supervised := homeAt(server, dir)
	a := &Agent{Name: name, Harness: harness, Hosts: []Host{{api.LocalHost, "Local Codex", supervised}}, Ordinary: supervised}
	if server.HomeScope == "" && server.ActualTransport() != appserver.WebSocket {
		private := server
		private.Transport, private.URL = appserver.Stdio, ""
		a.Ordinary = homeAt(private, c.agentHome(name))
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
		h := homeAt(server, other.Path)
		if !slices.ContainsFunc(a.Hosts, func(known Host) bool { return known.Home == h }) {
			label := "Local Codex · " + cmp.Or(other.Label, filepath.Base(other.Path))
			a.Hosts = append(a.Hosts, Host{api.LocalHost + ":" + h.HomeID, label, h})
		}
	}
	return a
}

func (c *Registry) agentHome(name string) string {
	return filepath.Join(c.Opts.StateDir, "agents", name, "codex-home")
}

func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Agent returns the named agent, or the main one for "".
func (u *setup) Agent(name string) (*Agent, error) {
	a, known := u.ByName[cmp.Or(name, api.MainAgent)]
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
	h, configured := u.ByConnection[route.Connection]
	if !configured {
		return nil, api.ErrUnavailable.Errorf("the Chat belongs to a Codex home or connection that is not configured now; restore CODEX_HOME and the appServer settings that it was made with")
	}
	return h, nil
}
