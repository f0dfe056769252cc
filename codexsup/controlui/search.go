package controlui

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// firstHits is how many hits of each host are shown until more are asked for.
const firstHits = 20

// search is each host's hits for one filter. They do not change under the reader.
type search struct {
	stop    context.CancelFunc
	hosts   []codexsup.HostHits
	settled bool
	failure string
}

// since is the start of the last so many days, or 0 for a text that is no number of days.
func since(days string) int64 {
	n, err := strconv.Atoi(days)
	if err != nil || n <= 0 {
		return 0
	}
	return time.Now().AddDate(0, 0, -n).Unix()
}

func (t *tab) newSearch(f filter) *search {
	query := codexsup.SearchQuery{Text: f.Search, Prefix: true, Progress: true, Cwd: f.Cwd, Since: since(f.Days), Limit: f.hitLimit(), HostIDs: f.hostIDs()}
	if f.In != "" {
		query.In = []codexsup.HitKind{codexsup.HitKind(f.In)}
	}
	ctx, stop := context.WithCancel(t.ctx)
	s := &search{stop: stop}
	t.readers.Go(func() {
		for host, err := range t.Service.Search(ctx, query) {
			t.update(func() {
				if s.failure = t.explain(err); err == nil {
					s.take(host)
				}
			})
		}
		t.update(func() { s.settled = true })
	})
	return s
}

func (s *search) take(host codexsup.HostHits) {
	s.hosts = append(slices.DeleteFunc(s.hosts, func(h codexsup.HostHits) bool { return h.HostID == host.HostID }), host)
	slices.SortFunc(s.hosts, codexsup.CompareHostHits)
}

func (f filter) hitLimit() int {
	if f.AllHits {
		return codexsup.MaxPageHits
	}
	return firstHits
}

// hit is a match as it is shown.
type hit struct {
	codexsup.Hit
	Row row
}

var hitKinds = map[codexsup.HitKind]string{
	codexsup.HitTitle: "Title", codexsup.HitUser: "You", codexsup.HitAssistant: "Codex", codexsup.HitCommand: "Command", codexsup.HitFile: "File",
}

func (h hit) Where() string   { return cmp.Or(hitKinds[h.Kind], string(h.Kind)) }
func (h hit) Said() time.Time { return time.Unix(h.At, 0) }

// Marked pairs each piece of the snippet with whether it matched.
func (h hit) Marked() (pieces []piece) {
	for i, text := range h.Pieces() {
		if h.Kind == codexsup.HitAssistant {
			text = unmarked(text)
		}
		pieces = append(pieces, piece{text, i%2 == 1})
	}
	return pieces
}

type piece struct {
	Text    string
	Matched bool
}

func (h hit) Address() string {
	if h.Kind == codexsup.HitTitle {
		return h.Row.Address()
	}
	return threadAddress(h.Row.HostID, h.ThreadID, "turn", h.TurnID)
}

type hostHits struct {
	codexsup.HostHits
	Shown []hit
}

type hitList struct {
	Hosts  []hostHits
	Filter filter
	// Empty is set once no host has a hit or a row to show.
	Searching, Empty bool
	Failure          string
}

// snapshot leaves out the titles that the page has among its rows already.
func (s *search) snapshot(f filter, rows hostList) (list hitList, read bool) {
	if s == nil {
		return list, true
	}
	type thread struct{ host, id string }
	listed := map[thread]bool{}
	for _, host := range rows.Hosts {
		for _, session := range host.Sessions {
			listed[thread{host.HostID, session.ThreadID}] = true
		}
	}
	for _, host := range s.hosts {
		shown := hostHits{HostHits: host}
		for _, h := range host.Hits {
			if h.Kind != codexsup.HitTitle || !listed[thread{host.HostID, h.ThreadID}] {
				session := codexsup.Session{ThreadID: h.ThreadID, Name: h.Name, Opening: h.Opening, Cwd: h.Cwd, CanArchive: true}
				shown.Shown = append(shown.Shown, hit{h, rowOf(host.HostID, session)})
			}
		}
		if len(shown.Shown) > 0 || host.Error != nil || host.Indexing != nil {
			list.Hosts = append(list.Hosts, shown)
		}
	}
	list.Filter, list.Failure, list.Searching = f, s.failure, !s.settled
	list.Empty = s.settled && rows.Settled && s.failure == "" && len(listed) == 0 && !slices.ContainsFunc(list.Hosts, func(h hostHits) bool { return len(h.Shown) > 0 })
	return list, s.settled || len(list.Hosts) > 0
}
