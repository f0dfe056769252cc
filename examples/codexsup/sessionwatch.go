package main

import (
	"context"
	"reflect"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// watchLine is a change. One that asks for a fresh list comes with that list.
type watchLine struct {
	codexsup.Change `json:",inline"`
	Hosts           []codexsup.Host `json:"hosts,omitzero"`
}

func (c *sessionsCommand) watch(ctx context.Context, a *app, service codexsup.Service, q codexsup.Query) error {
	// listed has the hosts whose last table still holds.
	listed := map[string]codexsup.Host{}
	for change, err := range service.Watch(ctx, q) {
		if err != nil {
			return err
		}
		line := watchLine{Change: change}
		switch change.Type {
		case codexsup.ChangeReady:
			line.Hosts, err = a.list(ctx, service, q, c.All)
		case codexsup.ChangeResync:
			again := q
			again.HostIDs, again.Cursors = []string{change.HostID}, nil
			line.Hosts, err = a.gather(service.List(ctx, again), func(codexsup.Host) {})
		}
		if err != nil {
			return err
		}
		if len(line.Hosts) == 1 && sameRows(line.Hosts[0], listed[change.HostID]) {
			continue
		}
		delete(listed, change.HostID)
		for _, host := range line.Hosts {
			listed[host.HostID] = host
		}
		if err := a.printLine(line, func() { c.showChange(a, line) }); err != nil {
			return err
		}
	}
	return nil
}

func sameRows(x, y codexsup.Host) bool {
	x.NextCursor, y.NextCursor = "", ""
	return reflect.DeepEqual(x, y)
}

var changeStyles = map[codexsup.ChangeType]console.Style{
	codexsup.ChangeAdded: console.Green, codexsup.ChangeChanged: console.Yellow, codexsup.ChangeRemoved: console.Red,
}

func (c *sessionsCommand) showChange(a *app, line watchLine) {
	style, ofThread := changeStyles[line.Type]
	if !ofThread {
		c.show(a, line.Hosts)
		if line.Type == codexsup.ChangeReady {
			a.hint("Watching for changes. Ctrl-C ends it.")
		}
		return
	}
	text := a.threadID(line.ThreadID)
	if line.HostID != codexsup.LocalHost {
		text += " on " + a.hostID(line.HostID)
	}
	if line.Session != nil {
		text += " · " + standing(*line.Session).Text + " · " + title(*line.Session).Text
	}
	a.printTimed(style, string(line.Type), len(codexsup.ChangeChanged), text)
}
