package main

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// place says where a command's threads are.
type place struct {
	Host  string `placeholder:"HOST" help:"A host's name or id, as sessions shows them, or local for this machine."`
	Agent string `placeholder:"AGENT" help:"Act for this agent (default: main)."`
}

func (p *place) ref(thread string) codexsup.Ref {
	return codexsup.Ref{HostID: p.Host, Agent: p.Agent, ThreadID: strings.TrimSpace(thread)}
}

// hostIDs is nil for every host.
func (p *place) hostIDs() []string {
	if p.Host == "" {
		return nil
	}
	return []string{p.Host}
}

// The id of a node or of another home ends in a hash. Its short form is all
// that a person compares, so it keeps too many digits to forge.
var (
	longHash  = regexp.MustCompile(`(^|:)([0-9a-f]{16})[0-9a-f]{48}$`)
	hostKind  = regexp.MustCompile(`^(gateway|node):`)
	shortHash = regexp.MustCompile(`:[0-9a-f]{16}$`)
	// nodeID is a node as `nodes list` shows it, without the "node:" of its host.
	nodeID = regexp.MustCompile(`^[0-9a-f]{16}([0-9a-f]{48})?$`)
)

func (a *app) hostID(id string) string {
	if a.brief() {
		return shortHostID(id)
	}
	return id
}

func shortHostID(id string) string { return longHash.ReplaceAllString(id, "$1$2") }

// connect returns the service, and makes Host a whole id.
func (p *place) connect(ctx context.Context, a *app, scope codexsup.Scope) (codexsup.Service, error) {
	service, err := a.connect(ctx, scope)
	if err != nil {
		return nil, err
	}
	a.place = p
	return service, p.resolve(ctx, service)
}

// resolve makes Host a whole id.
func (p *place) resolve(ctx context.Context, service codexsup.Service) (err error) {
	if p.Host == "local" {
		p.Host = codexsup.LocalHost
	} else if nodeID.MatchString(p.Host) {
		p.Host = codexsup.NodeHostPrefix + p.Host
	}
	if byName := p.Host != "" && !hostKind.MatchString(p.Host); byName || shortHash.MatchString(p.Host) {
		p.Host, err = p.findHost(ctx, service, byName)
	}
	return err
}

// findHost takes a name or the start of an id. A node chooses its own name, so
// a name must be one host's alone.
func (p *place) findHost(ctx context.Context, service codexsup.Service, byName bool) (string, error) {
	var all, named []codexsup.Host
	for host, err := range service.List(ctx, codexsup.Query{Agent: p.Agent, Limit: 1}) {
		switch {
		case err != nil:
			return "", err
		case !byName && strings.HasPrefix(host.HostID, p.Host):
			return host.HostID, nil
		case byName && strings.EqualFold(host.Label, p.Host):
			named = append(named, host)
		}
		all = append(all, host)
	}
	switch len(named) {
	case 0:
		return "", codexsup.ErrNotFound.Errorf("there is no host %.200q; the hosts are %s", p.Host, hostList(all))
	case 1:
		return named[0].HostID, nil
	}
	return "", usage("%q could mean %s or %s; give the host's id", p.Host, shortHostID(named[0].HostID), shortHostID(named[1].HostID))
}

// hostList names hosts as a person can type them.
func hostList(hosts []codexsup.Host) string {
	slices.SortFunc(hosts, codexsup.CompareHosts)
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = console.Line(host.Label) + " (" + shortHostID(host.HostID) + ")"
	}
	return strings.Join(names, ", ")
}
