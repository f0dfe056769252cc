package main

import (
	"context"
	"iter"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupThreads, 10, "sessions", "List the threads of every host.", &sessionsCommand{})
}

type sessionsCommand struct {
	Search   string `placeholder:"TEXT" help:"Keep the threads whose title has this text, in any letter case."`
	Cwd      string `placeholder:"DIR" help:"Keep the threads in this folder or below it."`
	Place    place  `embed:""`
	Limit    *int   `placeholder:"N" help:"Threads from each host, 1 to 100 (default: 50)."`
	Cursor   string `placeholder:"CURSOR" help:"Go on from an earlier page. Needs --host."`
	All      bool   `help:"Page to the end."`
	Watch    bool   `help:"Then print each change as it happens."`
	Openings bool   `help:"Read the first line of each untitled thread from its transcript, as on a terminal."`
}

type sessionsResult struct {
	Hosts []codexsup.Host `json:"hosts"`
}

func (c *sessionsCommand) Run(ctx context.Context, a *app) error {
	switch {
	case c.Limit != nil && (*c.Limit < 1 || *c.Limit > codexsup.MaxPageRows):
		return usage("--limit is 1 to %d; --all pages to the end", codexsup.MaxPageRows)
	case c.Cursor != "" && c.Place.Host == "":
		return usage("--cursor needs the --host that gave it")
	}
	a.deadline.allow(listTimeout)
	service, err := c.Place.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	q, err := c.query(a)
	if err != nil {
		return err
	}
	if c.Watch {
		return a.unlessStopped(c.watch(ctx, a, service, q))
	}
	if c.All {
		// Most of what paging allocates is soon garbage, so this lowers the peak at little cost.
		defer debug.SetGCPercent(debug.SetGCPercent(40))
	}
	if a.brief() && !a.JSON {
		return c.showAsTheyAnswer(ctx, a, service, q)
	}
	hosts, err := a.list(ctx, service, q, c.All)
	if err != nil {
		return err
	}
	return a.print(sessionsResult{hosts}, func() { c.show(a, hosts) })
}

// showAsTheyAnswer does not keep a person waiting for a host that is asleep.
// Failures come last, since the command fails if there is nothing else.
func (c *sessionsCommand) showAsTheyAnswer(ctx context.Context, a *app, service codexsup.Service, q codexsup.Query) error {
	first := true
	hosts, err := a.listEach(ctx, service, q, c.All, func(host codexsup.Host) {
		if c.worthShowing(host) {
			c.showHost(a, host, first)
			first = false
		}
		a.Status("Waiting for the other hosts…")
	})
	for _, host := range hosts {
		if host.Error != nil {
			c.showHost(a, host, first)
			first = false
		}
	}
	return err
}

func (c *sessionsCommand) query(a *app) (q codexsup.Query, err error) {
	q = codexsup.Query{Agent: c.Place.Agent, HostIDs: c.Place.hostIDs(), Search: c.Search, Openings: c.Openings || a.brief() && !a.JSON}
	if c.Limit != nil {
		q.Limit = *c.Limit
	}
	if c.Cursor != "" {
		q.Cursors = map[string]string{c.Place.Host: c.Cursor}
	}
	q.Cwd, err = a.absolute(c.Cwd)
	return q, err
}

// absolute resolves a folder of this machine as Codex records it. One on
// another machine stays as it was typed.
func (a *app) absolute(dir string) (string, error) {
	if dir == "" || a.URL != "" && !strings.HasPrefix(dir, ".") {
		return dir, nil
	}
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	return filepath.Abs(dir)
}

// list returns a page of each host, or every page. It fails only if no host answers.
func (a *app) list(ctx context.Context, service codexsup.Service, q codexsup.Query, all bool) ([]codexsup.Host, error) {
	return a.listEach(ctx, service, q, all, func(codexsup.Host) {})
}

// listEach is list, which also calls whole with each host once that has answered in full.
func (a *app) listEach(ctx context.Context, service codexsup.Service, q codexsup.Query, all bool, whole func(codexsup.Host)) ([]codexsup.Host, error) {
	pages := service.List(ctx, q)
	if all {
		pages = codexsup.All(ctx, service, q)
	}
	hosts, err := a.gather(pages, func(host codexsup.Host) {
		if host.Error == nil && (!all || host.NextCursor == "") {
			whole(host)
		}
	})
	switch {
	case err != nil:
		return nil, err
	case len(hosts) == 0:
		return nil, codexsup.ErrNotFound.Errorf("no host matches %q; `codexsup sessions` shows the hosts", strings.Join(q.HostIDs, ", "))
	case !slices.ContainsFunc(hosts, func(h codexsup.Host) bool { return h.Error == nil }):
		failure := asError(hosts[0].Err())
		if failure.Next == nil && failure.Is(codexsup.ErrUnavailable) {
			a.subject.HostID = hosts[0].HostID
			failure = failure.Errorf("%s", failure.Message).Then(codexsup.StepDiagnose, "")
		}
		return nil, failure
	}
	return hosts, nil
}

// gather joins each host's pages, local hosts first. A host that fails on the
// way has its error in place of a list that would look whole.
func (a *app) gather(pages iter.Seq2[codexsup.Host, error], grown func(codexsup.Host)) ([]codexsup.Host, error) {
	a.deadline.start()
	defer a.deadline.stop()
	var hosts []codexsup.Host
	for page, err := range pages {
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(hosts, func(h codexsup.Host) bool { return h.HostID == page.HostID })
		switch {
		case i < 0:
			i, hosts = len(hosts), append(hosts, page)
		case page.Error != nil:
			hosts[i] = page
		default:
			hosts[i].Sessions, hosts[i].NextCursor = append(hosts[i].Sessions, page.Sessions...), page.NextCursor
			a.Status("%s: %s so far", page.Label, count(len(hosts[i].Sessions), "thread"))
			a.deadline.start()
		}
		grown(hosts[i])
	}
	slices.SortFunc(hosts, codexsup.CompareHosts)
	return hosts, nil
}
