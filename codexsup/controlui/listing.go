package controlui

import (
	"context"
	"maps"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
)

// listing is one page of each host, kept up to date. A change lists only its
// own host again, so a slow node never holds up the others.
type listing struct {
	tab   *tab
	query codexsup.Query
	ctx   context.Context
	stop  context.CancelFunc
	// wakers has a reader for each host, and under "" one for all of them.
	wakers map[string]func()

	hosts map[string]listedHost
	// begun counts the lists, so that a late answer cannot replace a newer one.
	begun   int
	settled bool
	failure string
}

type listedHost struct {
	codexsup.Host
	list int
}

func (t *tab) newListing(query codexsup.Query) *listing {
	// The request for an older page makes do with the [openings] that were read ahead.
	query.Openings = t.live || len(query.Cursors) == 0
	l := &listing{tab: t, query: query, wakers: map[string]func(){}, hosts: map[string]listedHost{}}
	l.ctx, l.stop = context.WithCancel(t.ctx)
	return l
}

// refresh lists one host again, or for "" all of them.
func (l *listing) refresh(hostID string) {
	if l.wakers[hostID] == nil {
		l.wakers[hostID] = l.tab.reader(l.ctx, func() { l.read(hostID) })
	}
	l.wakers[hostID]()
}

func (l *listing) hear(change codexsup.Change) {
	if change.HostID == "" || len(l.query.HostIDs) == 0 || slices.Contains(l.query.HostIDs, change.HostID) {
		l.refresh(change.HostID)
	}
}

func (l *listing) read(hostID string) {
	query, failure := l.query, ""
	if hostID != "" {
		query.HostIDs = []string{hostID}
	}
	l.tab.mu.Lock()
	l.begun++
	list := l.begun
	l.tab.mu.Unlock()
	for host, err := range l.tab.Service.List(l.ctx, query) {
		if failure = l.tab.explain(err); err != nil {
			break
		}
		if host.Error != nil {
			l.tab.failed.Store(true)
		}
		if l.query.Openings {
			l.tab.openings.learn(l.tab.Name, host)
		} else {
			l.tab.openings.fill(l.tab.Name, host)
		}
		l.tab.update(func() {
			if _, known := l.hosts[host.HostID]; !known && l.tab.live && l.query.Limit == pageRows && host.NextCursor != "" {
				l.tab.readers.Go(func() { l.readAhead(host) })
			}
			if l.hosts[host.HostID].list < list {
				l.hosts[host.HostID] = listedHost{host, list}
			}
		})
	}
	l.tab.update(func() {
		maps.DeleteFunc(l.hosts, func(id string, host listedHost) bool { return host.list < list && (hostID == "" || hostID == id) })
		l.settled, l.failure = l.settled || hostID == "", failure
	})
}

// hostList is a listing as it is drawn.
type hostList struct {
	Hosts   []codexsup.Host
	Settled bool
	Failure string
}

func (l *listing) snapshot() (list hostList, read bool) {
	if l == nil {
		return list, false
	}
	list = hostList{Settled: l.settled, Failure: l.failure}
	for _, host := range l.hosts {
		if noteworthy(host.Host) || len(l.hosts) == 1 {
			list.Hosts = append(list.Hosts, host.Host)
		}
	}
	slices.SortFunc(list.Hosts, codexsup.CompareHosts)
	return list, l.settled || len(list.Hosts) > 0
}

// noteworthy is false for a further local home with no threads, as an agent's own is for most people.
func noteworthy(host codexsup.Host) bool {
	return len(host.Sessions) > 0 || host.Error != nil || host.NextCursor != "" || host.HostID == codexsup.LocalHost || onNode(host.HostID)
}
