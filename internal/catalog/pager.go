package catalog

import (
	"context"
	"log/slog"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/holder"
)

const (
	// scanBudget is the most native pages that one page of ours looks through.
	scanBudget = 100
	// surveyLife is how long a survey is kept for the next one to build on.
	surveyLife = time.Minute
)

// Pager lists a home straight from Codex, which suits a process that will
// not live long enough to gain from an index.
type Pager struct {
	Home
	latest   atomic.Pointer[survey]
	openings openings
}

// Page returns one page. A narrow filter may give a short one with a cursor.
func (p *Pager) Page(ctx context.Context, q Query) (Page, error) {
	if page, served, err := p.fromKept(ctx, q); served || err != nil {
		return page, err
	}
	// The files are looked at while Codex starts.
	survey := p.survey(ctx, p.Dir)
	defer func() { survey() }()
	lease, dir, err := p.Connect(ctx)
	if err != nil {
		return Page{}, err
	}
	defer lease.Release()
	if dir != p.Dir {
		survey = p.survey(ctx, dir)
	}

	first := reading{conn: lease.Conn, Query: q, locks: holder.All(dir), scan: dir == "", asItComes: q.Listing != nil}
	if q.Listing == nil {
		first.Listing = new(Listing)
		defer first.Listing.Close()
	}
	r := first
	if err := r.fill(ctx); err != nil {
		return Page{}, err
	}
	covered := span{r.seen, math.MinInt64, math.MaxInt64, r.page.Next.native}
	if q.After != (Cursor{}) {
		covered.newest = q.After.second - 1
	}
	if r.page.Next != (Cursor{}) {
		covered.oldest = r.page.Next.second
	}
	stale, err := survey().adopt(ctx, p.Home, lease.Conn, covered)
	if stale.anyPage {
		first.Listing.dropPages()
	}
	if err == nil && stale.thisPage {
		r = first
		err = r.fill(ctx)
	}
	return r.page, err
}

// fromKept serves a query that would otherwise go through all of Codex's pages.
// It uses an index that lasts only for that query's listing, and so is as fresh
// as they would be. A listing pays for the rows to be kept; a search only uses them.
func (p *Pager) fromKept(ctx context.Context, q Query) (page Page, served bool, err error) {
	listing := q.Listing
	if listing == nil {
		if _, err := os.Stat(p.Kept); err != nil || !q.narrow() {
			return Page{}, false, nil
		}
		listing = new(Listing)
		defer listing.Close()
	}
	if listing.index == nil && p.Kept != "" && q.After.native == "" {
		listing.index = NewIndex(p.Home, slog.New(slog.DiscardHandler))
	}
	if listing.index == nil {
		return Page{}, false, nil
	}
	return listing.index.Page(ctx, q)
}

// Native makes one of Codex's own lists, of the home in dir, with the rows that
// a scanning list would give. Where it can, it spares Codex the scan.
func (p *Pager) Native(ctx context.Context, conn *appserver.Conn, dir string, params appserver.ListParams) (appserver.ThreadPage, error) {
	if dir == "" || params.Archived || params.SearchTerm != "" {
		return conn.ListThreads(ctx, params)
	}
	survey := p.survey(ctx, dir)
	defer survey()
	params.StateDBOnly = true
	page, err := conn.ListThreads(ctx, params)
	if err != nil {
		return page, err
	}
	covered := span{map[string]bool{}, math.MinInt64, nativeSecond(params.Cursor) - 1, page.NextCursor}
	for _, thread := range page.Threads {
		covered.listed[thread.ID] = true
	}
	if page.NextCursor != "" {
		covered.oldest = nativeSecond(page.NextCursor)
	}
	if stale, err := survey().adopt(ctx, p.Home, conn, covered); err != nil || !stale.thisPage {
		return page, err
	}
	return conn.ListThreads(ctx, params)
}

func (p *Pager) survey(ctx context.Context, dir string) (wait func() *survey) {
	taking := beginSurvey(ctx, dir, p.latest.Load())
	return sync.OnceValue(func() *survey {
		taken := taking()
		if taken != nil {
			p.latest.Store(taken)
			// The timer must not keep each survey of a long listing alive.
			kept := weak.Make(taken)
			time.AfterFunc(surveyLife, func() { p.latest.CompareAndSwap(kept.Value(), nil) })
		}
		return taken
	})
}

// Listing lets each page of a listing take up what was read ahead for the one
// before. The zero value is ready, for one page at a time.
type Listing struct {
	pages *stream
	index *Index
}

// Close stops the reading ahead.
func (l *Listing) Close() {
	if l.dropPages(); l.index != nil {
		l.index.Close()
		l.index = nil
	}
}

func (l *Listing) dropPages() {
	if l.pages != nil {
		l.pages.close()
		l.pages = nil
	}
}

func (l *Listing) list(ctx context.Context, conn *appserver.Conn, params appserver.ListParams) (appserver.ThreadPage, error) {
	if params.Limit != nativePage || !params.StateDBOnly {
		return conn.ListThreads(ctx, params)
	}
	if l.pages == nil || l.pages.conn != conn || l.pages.params.Cursor != params.Cursor {
		l.dropPages()
		l.pages = newStream(conn, params)
	}
	page, err := l.pages.next(ctx)
	if page.NextCursor == "" {
		l.dropPages()
	}
	return page, err
}

// reading is the making of one page from Codex's lists.
type reading struct {
	Query
	conn  *appserver.Conn
	locks holder.Snapshot
	// scan has Codex itself look for rollouts that it has not indexed.
	scan bool
	// asItComes ends the page with one of Codex's, since to fill it would waste what was read ahead.
	asItComes bool

	page Page
	seen map[string]bool
}

func (r *reading) fill(ctx context.Context) error {
	r.seen, r.page.Next = map[string]bool{}, r.After
	if r.After.id != "" {
		if err := r.finishSecond(ctx); err != nil || r.page.Next.native == "" {
			return err
		}
	}
	defer func() { slices.SortFunc(r.page.Rows, byPosition) }()
	params := appserver.ListParams{Cursor: r.page.Next.native, Limit: r.Limit - len(r.page.Rows)}
	if r.narrow() {
		params.Limit = nativePage
	}
	for calls := 0; calls < scanBudget && len(r.page.Rows) < r.Limit; calls++ {
		params.StateDBOnly = !r.scan || calls > 0
		native, err := r.Listing.list(ctx, r.conn, params)
		if err != nil {
			return err
		}
		if fits := r.take(native.Threads); fits < len(native.Threads) {
			// Only Codex can make the cursor for the place where the page is full.
			params.Limit = fits
			continue
		}
		if native.NextCursor == "" {
			r.page.Next = Cursor{}
			break
		}
		r.page.Next.id, r.page.Next.native = "", native.NextCursor
		if r.asItComes && len(r.page.Rows) > 0 {
			break
		}
		params.Cursor, params.Limit = native.NextCursor, nativePage
	}
	return nil
}

// take adds the threads to the page if all of them fit, and returns how many do.
func (r *reading) take(threads []appserver.Thread) (fits int) {
	rows := r.page.Rows
	for i, thread := range threads {
		row := NewRow(thread, r.locks.Of(thread.ID))
		if !r.Picks(row) || slices.ContainsFunc(rows, func(other *Row) bool { return other.ID == row.ID }) {
			continue
		}
		if len(rows) == r.Limit {
			return i
		}
		rows = append(rows, row)
	}
	r.page.Rows = rows
	for _, thread := range threads {
		r.seen[thread.ID], r.page.Next.second = true, thread.RecencyAt
	}
	return len(threads)
}

// finishSecond gives the rest of the second in which the index ended a page.
// It leaves a native cursor once that second is done and older rows follow.
func (r *reading) finishSecond(ctx context.Context) error {
	r.page.Next = Cursor{}
	for thread, err := range Threads(ctx, r.conn, appserver.ListParams{Cursor: nativeBelow(r.After.second + 1)}) {
		if err != nil {
			return err
		}
		if thread.RecencyAt < r.After.second {
			r.page.Next = Cursor{position: position{second: r.After.second}, native: nativeBelow(r.After.second)}
			break
		}
		if row := NewRow(thread, r.locks.Of(thread.ID)); row.position().compare(r.After.position) > 0 && r.Picks(row) {
			r.page.Rows = append(r.page.Rows, row)
		}
	}
	slices.SortFunc(r.page.Rows, byPosition)
	if len(r.page.Rows) > r.Limit {
		r.page.Rows = r.page.Rows[:r.Limit]
		r.page.Next = Cursor{position: r.page.Rows[r.Limit-1].position()}
	}
	return nil
}
