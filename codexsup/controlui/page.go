package controlui

import (
	"context"
	"html/template"
	"net/http"
	"net/url"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// view is the main part of a page. Its methods are called with the tab locked.
type view interface {
	// look starts reading for an address, or reads afresh for the same one.
	look(query url.Values)
	// hear takes a change in the catalog.
	hear(change codexsup.Change)
	// nudge reads what an action may have changed with no watch to tell of it.
	nudge()
	// draw adds the view's regions and log as they are now.
	draw(f *frame)
}

// newView is nil for a name that is no page.
func newView(t *tab, name string, query url.Values) view {
	switch {
	case name == "":
		return &homeView{tab: t, waits: waits{tab: t}}
	case name == "thread":
		return &threadView{tab: t, ref: refIn(query), sought: query.Get("turn"), waits: waits{tab: t}}
	case name == "chat":
		return &chatView{tab: t, key: query.Get("key"), turns: map[string]*turnLog{}}
	case name == "usage":
		return &usageView{tab: t}
	case name == "nodes" && t.Pairing != nil:
		return &nodesView{tab: t}
	}
	return nil
}

// firstPaint is how long a page waits for its rows. A host that takes longer
// comes over the socket.
const firstPaint = 80 * time.Millisecond

// page is what the shell is made from.
type page struct {
	Visitor     Visitor
	Name, Title string
	Query       url.Values
	Regions     map[string]template.HTML
}

func (h *Handler) servePage(w http.ResponseWriter, r *http.Request, v Visitor, name string) {
	t := h.newTab(r.Context(), v, name, r.URL.Query())
	defer t.close()
	if t.view == nil {
		writePage(w, http.StatusNotFound, "notice", notice{Title: "There is no such page", Onward: true})
		return
	}
	h.linger(v.Service)
	// The other views can be large, so they are read once, for the socket.
	home, _ := t.view.(*homeView)
	showsWork := home != nil && filterIn(t.query).none()
	t.update(func() {
		t.sidebar.look()
		if home != nil {
			home.list(t.query)
		}
		if showsWork {
			t.keepWatching(t.ctx, t.watchWork)
		}
	})
	patience, cancel := context.WithTimeout(t.ctx, firstPaint)
	defer cancel()
	for waiting := true; waiting; {
		select {
		case <-t.dirty:
			t.mu.Lock()
			waiting = !t.sidebar.read || !t.sidebar.hosts.settled || showsWork && !t.overview.read || home != nil && home.hosts != nil && !home.hosts.settled
			t.mu.Unlock()
		case <-patience.Done():
			waiting = false
		}
	}
	f := t.frame()
	p := page{Visitor: v, Name: name, Title: f.title, Query: t.query, Regions: map[string]template.HTML{}}
	for _, region := range f.regions {
		p.Regions[region.id] = region.render()
	}
	writePage(w, http.StatusOK, "shell", p)
}

func refIn(query url.Values) codexsup.Ref {
	return codexsup.Ref{HostID: query.Get("host"), ThreadID: query.Get("id")}
}

// address is a relative link, from pairs of name and value. An empty value is left out.
func address(name string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Add(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: "./" + name, RawQuery: query.Encode()}).String()
}

func chatAddress(key string) string { return address("chat", "key", key) }

func threadAddress(hostID, threadID string, more ...string) string {
	if hostID == codexsup.LocalHost {
		hostID = ""
	}
	return address("thread", append(more, "host", hostID, "id", threadID)...)
}
