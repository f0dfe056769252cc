package controlui

import (
	"net/url"
	"reflect"

	"github.com/codexsup/go-sdk/codexsup"
)

// homeView is what needs the visitor and the catalog, or the answer to a search.
type homeView struct {
	tab    *tab
	filter filter
	waits  waits
	// hosts and search are nil where the filter has no use for them.
	hosts  *listing
	search *search
}

func (v *homeView) look(query url.Values) {
	v.list(query)
	if v.search == nil && v.filter.Search != "" && len(v.filter.Cursors) == 0 {
		v.search = v.tab.newSearch(v.filter)
	}
}

func (v *homeView) list(query url.Values) {
	if next := filterIn(query); !reflect.DeepEqual(next, v.filter) {
		if v.hosts != nil {
			v.hosts.stop()
		}
		if v.search != nil {
			v.search.stop()
		}
		v.filter, v.hosts, v.search = next, nil, nil
	}
	if v.hosts == nil && v.filter.listsRows() {
		v.hosts = v.tab.newListing(v.filter.query())
	}
	v.hear(codexsup.Change{})
}

func (v *homeView) nudge() {}

func (v *homeView) hear(change codexsup.Change) {
	if v.hosts != nil {
		v.hosts.hear(change)
	}
}

func (v *homeView) draw(f *frame) {
	type filtered struct {
		hostList
		Filter filter
		// Known is false if the filter names a host that is not in the list.
		Known bool
	}
	if f.title = "Home"; v.filter.Search != "" {
		f.title = "Search for " + v.filter.Search
	}
	v.drawWork(f)
	list, read := hostList{Settled: true}, true
	if v.hosts != nil {
		list, read = v.hosts.snapshot()
	}
	f.set("rows", filtered{list, v.filter, v.hosts == nil || len(list.Hosts) > 0}, read)
	hits, read := v.search.snapshot(v.filter, list)
	f.set("hits", hits, read)
	list, read = v.tab.sidebar.hosts.snapshot()
	f.set("host", filtered{list, v.filter, v.filter.Host == "" || v.tab.sidebar.hostLabel(v.filter.Host) != ""}, read)
}
