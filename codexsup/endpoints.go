package codexsup

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
)

// endpoint is an App Server that the agent tools reach: a home of the
// Supervisor's, or else a passive client of its own.
type endpoint struct {
	endpointSpec
	home   *home
	client *appserver.Client
}

// endpointSpec is all that the settings say about one endpoint.
type endpointSpec struct {
	Endpoint
	server AppServer
}

// homeEndpoint reaches a home over the connections that it has.
func homeEndpoint(h *home) *endpoint {
	e := &endpoint{home: h}
	e.ID, e.Label = "local", "local Codex app-server"
	if h.shared() {
		e.URL = cmp.Or(h.server.URL, "unix://")
	}
	return e
}

// tokenVariables are kept out of the environment of every Codex that we start.
func (s Settings) tokenVariables() (names []string) {
	for _, e := range s.Endpoints {
		if e.AuthTokenEnv != "" {
			names = append(names, e.AuthTokenEnv)
		}
	}
	return names
}

// newEndpoints keeps the connection of each endpoint that has not changed.
func (c *core) newEndpoints(old, next *setup) (all []*endpoint) {
	server := next.AppServer
	server = AppServer{Command: server.Command, ClearEnv: slices.Concat(server.ClearEnv, next.tokenVariables()), RequestTimeout: server.RequestTimeout}
	for _, configured := range next.Endpoints {
		spec := endpointSpec{configured, server}
		if i := slices.IndexFunc(old.endpoints, func(e *endpoint) bool { return reflect.DeepEqual(e.endpointSpec, spec) }); i >= 0 {
			all = append(all, old.endpoints[i])
			continue
		}
		e := &endpoint{endpointSpec: spec, client: appserver.NewClient(c.endpointOptions(spec))}
		all, c.endpoints = append(all, e), append(c.endpoints, e)
	}
	return all
}

func (c *core) endpointOptions(e endpointSpec) appserver.Options {
	o := appserver.Options{
		Transport: appserver.Stdio, Command: cmp.Or(e.Command, e.server.Command), Args: e.Args, Dir: e.Cwd,
		Home: c.opts.CodexHome, ClearEnv: e.server.ClearEnv, URL: e.URL, AuthToken: os.Getenv(e.AuthTokenEnv),
		RequestTimeout: e.server.RequestTimeout, Logger: c.opts.Logger,
	}
	switch {
	case strings.HasPrefix(e.URL, "unix://"):
		o.Transport = appserver.Unix
	case e.URL != "":
		o.Transport = appserver.WebSocket
	}
	if c.opts.AppServer != nil {
		c.opts.AppServer(&o)
	}
	return o
}

func (u *setup) retireEndpoints(next *setup) {
	for _, e := range u.endpoints {
		if !slices.Contains(next.endpoints, e) {
			e.client.Retire()
		}
	}
}

// endpointsOf returns what the compatibility tools reach for an agent.
func (u *setup) endpointsOf(a *agent) []*endpoint {
	supervised := a.hosts[0].home
	if len(u.endpoints) == 0 {
		return []*endpoint{homeEndpoint(supervised)}
	}
	all := slices.Clone(u.endpoints)
	for i, e := range all {
		// Another private Codex on the same home would never have a thread loaded.
		if e.URL == "" && e.Command == "" && e.Cwd == "" && len(e.Args) == 0 && !supervised.shared() && !supervised.private {
			all[i] = &endpoint{endpointSpec: e.endpointSpec, home: supervised}
		}
	}
	return all
}

// has reports whether the endpoint is still configured.
func (u *setup) has(e *endpoint) bool {
	if e.home != nil {
		return u.homes[e.home.connection] == e.home
	}
	return slices.Contains(u.endpoints, e)
}
