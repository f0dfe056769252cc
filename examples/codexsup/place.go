package main

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// place says where a command's threads are.
type place struct {
	Host  string `placeholder:"HOST" help:"The host's id or name, as sessions shows them (default: gateway:local, or all of them to list)."`
	Agent string `placeholder:"AGENT" help:"Act for this agent (default: main)."`
}

func (p *place) ref(thread string) codexsup.Ref {
	return codexsup.Ref{HostID: p.Host, Agent: p.Agent, ThreadID: strings.TrimSpace(thread)}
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
	return service, p.resolve(ctx, service)
}

// resolve makes Host a whole id.
func (p *place) resolve(ctx context.Context, service codexsup.Service) (err error) {
	if nodeID.MatchString(p.Host) {
		p.Host = codexsup.NodeHostPrefix + p.Host
	}
	if byName := p.Host != "" && !hostKind.MatchString(p.Host); byName || shortHash.MatchString(p.Host) {
		p.Host, err = p.findHost(ctx, service, byName)
	}
	return err
}

// findHost leaves a host that matches nothing for the command to refuse. A node
// chooses its own name, so a name must be one host's alone.
func (p *place) findHost(ctx context.Context, service codexsup.Service, byName bool) (string, error) {
	var found string
	for host, err := range service.List(ctx, codexsup.Query{Agent: p.Agent, Limit: 1}) {
		switch {
		case err != nil:
			return "", err
		case !byName && strings.HasPrefix(host.HostID, p.Host):
			return host.HostID, nil
		case !byName || !strings.EqualFold(host.Label, p.Host):
		case found != "":
			return "", usage("%q could mean %s or %s; give the host's id", p.Host, shortHostID(found), shortHostID(host.HostID))
		default:
			found = host.HostID
		}
	}
	return cmp.Or(found, p.Host), nil
}

// suggestHost says where else to look for a thread that was not found on the
// default host. It leaves any other error alone.
func suggestHost(ctx context.Context, service codexsup.Service, ref codexsup.Ref, err error) error {
	if ref.HostID != "" || !errors.Is(err, codexsup.ErrNotFound) {
		return err
	}
	id, others := strings.ToLower(ref.ThreadID), false
	for host, failed := range service.List(ctx, codexsup.Query{Agent: ref.Agent, Limit: codexsup.MaxPageRows}) {
		if failed != nil || host.HostID == codexsup.LocalHost {
			continue
		}
		if slices.ContainsFunc(host.Sessions, func(s codexsup.Session) bool { return strings.HasSuffix(s.ThreadID, id) }) {
			return codexsup.ErrNotFound.Errorf("thread %s is on %s; add --host %s", id, console.Line(host.Label), shortHostID(host.HostID))
		}
		others = true
	}
	if others {
		wider := *asError(err)
		wider.Message += "; for a thread on another host, add --host"
		return &wider
	}
	return err
}
