package controlui

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

const (
	pageRows = 50
	// titleRows is how many titles stand above the other hits of a search.
	titleRows = 5
	// keptCursors is how many pages back Newer leads, which bounds the address.
	keptCursors = 10
)

// filter is the home page's address.
type filter struct {
	Search, Host string
	// In, Days and Cwd narrow a search, and AllHits asks for as many hits as one gives.
	In, Days, Cwd string
	AllHits       bool
	// Cursors belong to Host. The last is this page's, and those before it are
	// of the newer pages. Page counts from 0.
	Cursors []string
	Page    int
}

func filterIn(query url.Values) filter {
	page, _ := strconv.Atoi(query.Get("page-number"))
	f := filter{
		Search: strings.Join(strings.Fields(query.Get("q")), " "), Host: query.Get("host"),
		Cursors: query["cursor"], Page: max(page, len(query["cursor"])),
	}
	if f.Search != "" {
		f.In, f.Days, f.Cwd, f.AllHits = query.Get("in"), query.Get("days"), strings.TrimSpace(query.Get("cwd")), query.Has("more")
	}
	return f
}

func (f filter) none() bool { return reflect.DeepEqual(f, filter{}) }

func (f filter) hostIDs() []string {
	if f.Host == "" {
		return nil
	}
	return []string{f.Host}
}

// listsRows is false for a search that the catalog's titles cannot answer.
func (f filter) listsRows() bool {
	return (f.In == "" || f.In == string(codexsup.HitTitle)) && f.Days == ""
}

func (f filter) FewTitles() bool { return f.Search != "" && f.In == "" }

func (f filter) query() codexsup.Query {
	q := codexsup.Query{Search: f.Search, Cwd: f.Cwd, Limit: pageRows, HostIDs: f.hostIDs(), Count: !f.FewTitles()}
	// No title has the word that stands for a missing one.
	if strings.EqualFold(f.Search, "untitled") {
		q.Search, q.Untitled = "", true
	}
	if f.FewTitles() {
		q.Limit = titleRows
	}
	if n := len(f.Cursors); n > 0 {
		q.Cursors = map[string]string{f.Host: f.Cursors[n-1]}
	}
	return q
}

func (f filter) Titles(host string) string {
	f.In = string(codexsup.HitTitle)
	return f.at(host, nil, 0)
}

func (f filter) MoreHits() string { return f.at(f.Host, f.Cursors, f.Page) + "&more=1" }

func (f filter) at(host string, cursors []string, page int) string {
	pairs := []string{"q", f.Search, "host", host, "in", f.In, "days", f.Days, "cwd", f.Cwd}
	if page > len(cursors) {
		pairs = append(pairs, "page-number", strconv.Itoa(page))
	}
	for _, cursor := range cursors {
		pairs = append(pairs, "cursor", cursor)
	}
	return address("", pairs...)
}

func (f filter) Newest() string { return f.at(f.Host, nil, 0) }

// Newer is empty where the way back is no longer known.
func (f filter) Newer() string {
	if len(f.Cursors) == 0 || len(f.Cursors) == 1 && f.Page > 1 {
		return ""
	}
	return f.at(f.Host, f.Cursors[:len(f.Cursors)-1], f.Page-1)
}

func (f filter) Older(host codexsup.Host) string {
	cursors := append(slices.Clone(f.Cursors), host.NextCursor)
	return f.at(host.HostID, cursors[max(0, len(cursors)-keptCursors):], f.Page+1)
}

// Extent says which of a host's threads are shown.
func (f filter) Extent(host codexsup.Host) string {
	before := f.Page * pageRows
	switch last := before + len(host.Sessions); {
	case len(host.Sessions) == 0:
		return ""
	case f.FewTitles():
		return "Titles"
	case host.NextCursor == "" && before == 0:
		return count(last, "thread")
	case host.NextCursor == "" || host.Total > 0:
		return fmt.Sprintf("%d–%d of %d", before+1, last, max(last, host.Total))
	default:
		return fmt.Sprintf("%d–%d", before+1, last)
	}
}
