package catalog

import (
	"strings"

	"github.com/codexsup/go-sdk/internal/textx"
)

// Filter picks rows. The zero value picks them all.
type Filter struct {
	search, folder string
	// Hidden has the ids of threads that are left out.
	Hidden map[string]bool
	// Untitled leaves out the threads that have a title.
	Untitled bool
}

// NewFilter picks the rows whose title holds search, in any letter case, and
// that work in folder or below it. Either may be empty.
func NewFilter(search, folder string) Filter {
	f := Filter{folder: folder}
	if search = strings.TrimSpace(search); search != "" {
		f.search = textx.Fold(clip(search, maxText))
	}
	return f
}

// Picks reports whether there is a row, and one that the filter keeps.
func (f Filter) Picks(r *Row) bool {
	return r != nil && strings.Contains(r.folded, f.search) && Within(r.Cwd, f.folder) && !f.Hidden[r.ID] && (!f.Untitled || r.Name == "")
}

// PicksTitle is Picks for a row of another host, of which this much is known.
func (f Filter) PicksTitle(title, cwd string) bool {
	return Within(cwd, f.folder) && (f.search == "" || strings.Contains(textx.Fold(title), f.search))
}

func (f Filter) narrow() bool { return f.search != "" || f.folder != "" || f.Untitled }

// Within reports whether path is folder or lies below it. It takes both kinds
// of separator, since Codex may run on another system.
func Within(path, folder string) bool {
	if folder == "" {
		return true
	}
	rest, inside := strings.CutPrefix(path, strings.TrimRight(folder, `/\`))
	return inside && path != "" && (rest == "" || rest[0] == '/' || rest[0] == '\\')
}

// Query asks for one page.
type Query struct {
	Filter
	After Cursor
	Limit int
	// Listing is for a caller who means to read on to the end, in pages of any length.
	Listing *Listing
	// Count asks for the page's Total.
	Count bool
}

// Page is some rows, most recently used first. Next is zero on the last page.
type Page struct {
	Rows []*Row
	Next Cursor
	// Total is how many rows the filter picks. Only a complete index knows, and says so on a first page.
	Total int
}
