package homes

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

// Endpoint is an App Server that the agent tools reach: a home of the
// Supervisor's, or else a passive client of its own.
type Endpoint struct {
	endpointSpec
	Home   *Home
	Client *appserver.Client
}

// endpointSpec is all that the settings say about one endpoint.
type endpointSpec struct {
	api.Endpoint
	server api.AppServer
}

// HomeEndpoint reaches a home over the connections that it has.
func HomeEndpoint(h *Home) *Endpoint {
	e := &Endpoint{Home: h}
	e.ID, e.Label = "local", "local Codex app-server"
	if h.Shared() {
		e.URL = cmp.Or(h.Server.URL, "unix://")
	}
	return e
}

// tokenVariables are kept out of the environment of every Codex that we start.
func tokenVariables(s api.Settings) (names []string) {
	for _, e := range s.Endpoints {
		if e.AuthTokenEnv != "" {
			names = append(names, e.AuthTokenEnv)
		}
	}
	return names
}

// newEndpoints keeps the connection of each endpoint that has not changed.
func (c *Registry) newEndpoints(old, next *setup) (all []*Endpoint) {
	server := next.AppServer
	server = api.AppServer{Command: server.Command, ClearEnv: slices.Concat(server.ClearEnv, tokenVariables(next.Settings)), RequestTimeout: server.RequestTimeout}
	for _, configured := range next.Endpoints {
		spec := endpointSpec{configured, server}
		if i := slices.IndexFunc(old.endpoints, func(e *Endpoint) bool { return reflect.DeepEqual(e.endpointSpec, spec) }); i >= 0 {
			all = append(all, old.endpoints[i])
			continue
		}
		e := &Endpoint{endpointSpec: spec, Client: appserver.NewClient(c.endpointOptions(spec))}
		all, c.endpoints = append(all, e), append(c.endpoints, e)
	}
	return all
}

func (c *Registry) endpointOptions(e endpointSpec) appserver.Options {
	o := appserver.Options{
		Transport: appserver.Stdio, Command: cmp.Or(e.Command, e.server.Command), Args: e.Args, Dir: e.Cwd,
		Home: c.Opts.CodexHome, ClearEnv: e.server.ClearEnv, URL: e.URL, AuthToken: os.Getenv(e.AuthTokenEnv),
		RequestTimeout: e.server.RequestTimeout, Logger: c.life.Log,
	}
	switch {
	case strings.HasPrefix(e.URL, "unix://"):
		o.Transport = appserver.Unix
	case e.URL != "":
		o.Transport = appserver.WebSocket
	}
	if e.URL != "" {
		o.ClientName = appserver.PassiveName
	}
	if c.Opts.AppServer != nil {
		c.Opts.AppServer(&o)
	}
	return o
}

func (u *setup) retireEndpoints(next *setup) {
	for _, e := range u.endpoints {
		if !slices.Contains(next.endpoints, e) {
			e.Client.Drain()
		}
	}
}

// EndpointsOf returns what the compatibility tools reach for an agent.
func (u *setup) EndpointsOf(a *Agent) []*Endpoint {
	supervised := a.Hosts[0].Home
	if len(u.endpoints) == 0 {
		return []*Endpoint{HomeEndpoint(supervised)}
	}
	all := slices.Clone(u.endpoints)
	for i, e := range all {
		// Another private Codex on the same home would never have a thread loaded.
		if e.URL == "" && e.Command == "" && e.Cwd == "" && len(e.Args) == 0 && !supervised.Shared() && !supervised.Private {
			all[i] = &Endpoint{endpointSpec: e.endpointSpec, Home: supervised}
		}
	}
	return all
}

// Has reports whether the endpoint is still configured.
func (u *setup) Has(e *Endpoint) bool {
	if e.Home != nil {
		return u.ByConnection[e.Home.Connection] == e.Home
	}
	return slices.Contains(u.endpoints, e)
}
