package catalog

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// unevenHome has threads that came slowly, in bursts, in one second, and after long pauses.
func unevenHome(t *testing.T) (*codextest.Home, []codextest.Thread) {
	home, random := codextest.NewHome(t), rand.New(rand.NewPCG(1, 0))
	var threads []codextest.Thread
	at := time.Date(2020, time.March, 1, 0, 0, 0, 0, time.UTC)
	for _, spell := range []struct{ threads, apart int }{{30, 1e6}, {1400, 3}, {150, 1}, {5, 1e7}, {300, 1000}} {
		for range spell.threads {
			at = at.Add(time.Duration(random.IntN(spell.apart)) * time.Second)
			threads = append(threads, codextest.Thread{Name: fmt.Sprint("thread ", len(threads)), Time: at})
		}
	}
	must(t, home.Store(threads))
	return home, threads
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadingAhead(t *testing.T) {
	t.Parallel()
	home, threads := unevenHome(t)
	ctx, proxy := t.Context(), home.NewProxy(t)
	client := appserver.NewClient(proxy.Options())
	defer client.Close()
	lease, err := client.Acquire(ctx)
	must(t, err)
	defer lease.Release()
	way := Home{
		Dir: home.Dir,
		Connect: func(ctx context.Context) (*appserver.Lease, string, error) {
			lease, err := client.Acquire(ctx)
			return lease, home.Dir, err
		},
		Read: func(ctx context.Context, conn *appserver.Conn, id string) (appserver.Thread, error) {
			return conn.ReadThread(ctx, id)
		},
	}

	var plain []string
	for params, more := (appserver.ListParams{Limit: nativePage, StateDBOnly: true}), true; more; more = params.Cursor != "" {
		page, err := lease.ListThreads(ctx, params)
		must(t, err)
		for _, thread := range page.Threads {
			plain = append(plain, thread.ID)
		}
		params.Cursor = page.NextCursor
	}
	if len(plain) != len(threads) {
		t.Fatalf("Codex lists %d of %d threads", len(plain), len(threads))
	}

	t.Run("gives what plain paging gives", func(t *testing.T) {
		before := len(proxy.Calls("thread/list"))
		var ids []string
		for thread, err := range Threads(ctx, lease.Conn, appserver.ListParams{}) {
			must(t, err)
			ids = append(ids, thread.ID)
		}
		if !slices.Equal(ids, plain) {
			t.Errorf("it gave %d threads of %d, or another order", len(ids), len(plain))
		}
		calls := proxy.Calls("thread/list")[before:]
		if !slices.ContainsFunc(calls, func(c codextest.Call) bool { return strings.Contains(string(c.Params), `Z"`) }) {
			t.Error("no stretch began at a bare time")
		}
		if len(calls) > 2*before {
			t.Errorf("it took %d lists, and plain paging %d", len(calls), before)
		}
	})

	t.Run("serves a pager's listing and its search", func(t *testing.T) {
		for search, want := range map[string]int{"": len(plain), "thread 1": 1 + 10 + 100 + 885} {
			for _, listing := range []*Listing{nil, new(Listing)} {
				pager, seen := Pager{Home: way}, map[string]int{}
				for q, more := (Query{Filter: NewFilter(search, ""), Limit: nativePage, Listing: listing}), true; more; more = q.After != (Cursor{}) {
					page, err := pager.Page(ctx, q)
					must(t, err)
					for _, row := range page.Rows {
						if seen[row.ID]++; seen[row.ID] > 1 {
							t.Fatalf("%s came twice", row.Name)
						}
					}
					q.After = page.Next
				}
				if len(seen) != want {
					t.Errorf("the search %q gave %d rows, not %d", search, len(seen), want)
				}
			}
		}
	})

	t.Run("has a rollout that was copied in behind it", func(t *testing.T) {
		// By its file's time it belongs on the fourth page, and Codex lists it further down or there.
		copied := home.Add(codextest.Thread{Time: threads[len(threads)-500].Time})
		must(t, os.Chtimes(copied.Path, time.Time{}, threads[len(threads)-350].Time))
		plain = append(plain, copied.ID)
		pager, listing, rows := Pager{Home: way}, new(Listing), 0
		for q, more := (Query{Limit: nativePage, Listing: listing}), true; more; more = q.After != (Cursor{}) {
			page, err := pager.Page(ctx, q)
			must(t, err)
			rows, q.After = rows+len(page.Rows), page.Next
		}
		if rows != len(plain) {
			t.Errorf("the listing has %d of %d rows", rows, len(plain))
		}
	})

	t.Run("never undoes a later change", func(t *testing.T) {
		ix := &Index{table: table{byID: map[string]*Row{}}, standing: standing{floor: math.MaxInt64}, progress: make(chan struct{}), forgotten: map[string]bool{}}
		f := feed{ix: ix, home: way, conn: lease.Conn, since: time.Now()}
		defer f.endWalk()
		for range 3 {
			must(t, f.step(ctx))
		}
		// The fourth page has been read, and is not yet taken.
		for len(f.walk.pages.ahead[0].replies) == 0 {
			time.Sleep(time.Millisecond)
		}
		renamed, archived, forgotten := plain[270], plain[271], plain[272]
		must(t, lease.RenameThread(ctx, nil, renamed, "a later name"))
		must(t, lease.ArchiveThread(ctx, nil, archived))
		must(t, lease.ArchiveThread(ctx, nil, forgotten))
		ix.Forget(forgotten)
		must(t, f.confirm(ctx, news{threads: map[string]File{renamed: {}, archived: {}}}))
		for f.walks == 0 {
			must(t, f.step(ctx))
		}
		if name := ix.row(renamed).Name; name != "a later name" {
			t.Errorf("the renamed thread is called %q", name)
		}
		if ix.row(archived) != nil || ix.row(forgotten) != nil || len(ix.entries) != len(plain)-2 {
			t.Errorf("the index has %d rows after two of %d threads were archived", len(ix.entries), len(plain))
		}
	})
}

func TestStreamOfOddPages(t *testing.T) {
	t.Parallel()
	home, at := codextest.NewHome(t), time.Date(2020, time.March, 1, 0, 0, 0, 0, time.UTC)
	must(t, home.Store([]codextest.Thread{{Name: "older", Time: at.Add(-time.Hour)}, {Name: "newer", Time: at.Add(time.Hour)}}))
	proxy := home.NewProxy(t)
	conn, err := appserver.Dial(t.Context(), proxy.Options())
	must(t, err)
	defer conn.Close()
	// answer replaces some pages with these rows, and with cursors that come round after period pages.
	answer := func(times int, rows string, period int64) {
		var pages atomic.Int64
		proxy.Clear()
		proxy.Add(codextest.Rule{Method: "thread/list", Times: times, Rewrite: func(jsonx.Raw) jsonx.Raw {
			return fmt.Appendf(nil, `{"data":[%s],"nextCursor":%q}`, rows, nativeBelow(at.Unix()-pages.Add(1)%period))
		}})
	}

	t.Run("stays below its cursor after empty pages", func(t *testing.T) {
		answer(2, "", 3)
		var names []string
		for thread, err := range Threads(t.Context(), conn, appserver.ListParams{Cursor: nativeBelow(at.Unix())}) {
			must(t, err)
			names = append(names, thread.Name)
		}
		if !slices.Equal(names, []string{"older"}) {
			t.Errorf("it gave %q", names)
		}
	})

	t.Run("notices a circle that is longer than a stretch", func(t *testing.T) {
		const period = 4 * stretchPages
		answer(math.MaxInt32, `{"id":"one","recencyAt":1}`, period)
		rows := 0
		for _, err := range Threads(t.Context(), conn, appserver.ListParams{}) {
			if errors.Is(err, errCircle) {
				return
			}
			must(t, err)
			if rows++; rows > 2*period {
				break
			}
		}
		t.Errorf("it gave %d rows and no error", rows)
	})
}
