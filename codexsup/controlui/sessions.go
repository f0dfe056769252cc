package controlui

import (
	"net/url"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

// sessionsView is the whole catalog, a page at a time.
type sessionsView struct {
	tab    *tab
	filter filter
	hosts  *listing
}

// filter is the sessions page's address. A cursor belongs to one host.
type filter struct{ Search, Host, Cursor, Openings string }

// At is the address of one page of a host under the same search.
func (f filter) At(host, cursor string) string {
	return address("", "q", f.Search, "openings", f.Openings, "host", host, "cursor", cursor)
}

func (v *sessionsView) look(query url.Values) {
	next := filter{strings.TrimSpace(query.Get("q")), query.Get("host"), query.Get("cursor"), query.Get("openings")}
	if v.hosts == nil || next != v.filter {
		if v.hosts != nil {
			v.hosts.stop()
		}
		q := codexsup.Query{Search: next.Search, Openings: next.Openings != ""}
		if next.Host != "" {
			q.HostIDs, q.Cursors = []string{next.Host}, map[string]string{next.Host: next.Cursor}
		}
		v.filter, v.hosts = next, v.tab.newListing(q)
	}
	v.hosts.refresh("")
}

func (v *sessionsView) hear(change codexsup.Change) { v.hosts.hear(change) }

func (v *sessionsView) draw(f *frame) {
	type filtered struct {
		hostList
		Filter filter
		// Known is false if the filter names a host that is not in the list.
		Known bool
	}
	f.title = "Sessions"
	list, read := v.hosts.snapshot()
	f.set("rows", filtered{hostList: list, Filter: v.filter}, read)
	list, read = v.tab.sidebar.hosts.snapshot()
	f.set("host", filtered{list, v.filter, v.filter.Host == "" || v.tab.sidebar.hostLabel(v.filter.Host) != ""}, read)
}
