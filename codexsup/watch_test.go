package codexsup_test

import (
	"context"
	"flag"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/catalog"
)

var catalogSeeds = flag.Int("catalog.seeds", 2, "how many sequences of outside changes the index is held against")

// changeFeed is a Watch that has given ChangeReady.
type changeFeed struct {
	f    *fixture
	next func() (codexsup.Change, error, bool)
}

func (f *fixture) watchCatalog(sup *codexsup.Supervisor, q codexsup.Query) changeFeed {
	f.t.Helper()
	next, stop := iter.Pull2(sup.Watch(f.ctx, q))
	f.t.Cleanup(stop)
	feed := changeFeed{f, next}
	same(f.t, "the first change", feed.take().Type, codexsup.ChangeReady)
	return feed
}

func (c changeFeed) take() codexsup.Change {
	c.f.t.Helper()
	change, err, open := c.next()
	c.f.ok(err)
	same(c.f.t, "whether the watch is open", open, true)
	return change
}

// await passes over changes until one of that type and thread has a row that fits.
func (c changeFeed) await(kind codexsup.ChangeType, id string, fits func(*codexsup.Session) bool) *codexsup.Session {
	c.f.t.Helper()
	for {
		if change := c.take(); change.Type == kind && change.ThreadID == id && (fits == nil || fits(change.Session)) {
			return change.Session
		}
	}
}

func (c changeFeed) end() error {
	for {
		if _, err, open := c.next(); err != nil || !open {
			return err
		}
	}
}

func TestWatchShowsWhatAnotherProcessDoes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	old := f.source("a")
	feed, other := f.watchCatalog(f.sup(), codexsup.Query{}), f.dial(f.home.Options())

	f.ok(other.RenameThread(f.ctx, nil, old.ID, "renamed"))
	feed.await(codexsup.ChangeChanged, old.ID, func(s *codexsup.Session) bool { return s.Name == "renamed" })
	f.ok(other.ArchiveThread(f.ctx, nil, old.ID))
	feed.await(codexsup.ChangeRemoved, old.ID, nil)
	_, err := other.UnarchiveThread(f.ctx, nil, old.ID)
	f.ok(err)
	feed.await(codexsup.ChangeAdded, old.ID, nil)

	key := f.branch(old.ID).Key
	feed.await(codexsup.ChangeChanged, old.ID, func(s *codexsup.Session) bool { return s.SessionKey == key })
	f.ok(f.open().Abandon(f.ctx, key))
	feed.await(codexsup.ChangeChanged, old.ID, func(s *codexsup.Session) bool { return s.SessionKey == "" })

	id, err := codextest.NewThread(f.ctx, other, "hello")
	f.ok(err)
	held := func(s *codexsup.Session) bool { return s.Activity == codexsup.ActivityHeld }
	if !held(feed.await(codexsup.ChangeAdded, id, nil)) {
		feed.await(codexsup.ChangeChanged, id, held)
	}
	f.ok(other.Close())
	feed.await(codexsup.ChangeChanged, id, func(s *codexsup.Session) bool { return s.Activity == codexsup.ActivityFree })
}

func TestWatchKeepsToItsSearchAndHidesOurThreads(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	thread, last := f.source("a"), f.source("b")
	all, some := f.watchCatalog(f.sup(), codexsup.Query{HostIDs: []string{codexsup.LocalHost}}), f.watchCatalog(f.sup(), codexsup.Query{Search: "BILL"})
	other := f.dial(f.home.Options())
	for _, step := range []struct {
		name string
		want codexsup.ChangeType
	}{{"billing", codexsup.ChangeAdded}, {"login", codexsup.ChangeRemoved}} {
		f.ok(other.RenameThread(f.ctx, nil, thread.ID, step.name))
		same(t, "the change for "+step.name, some.take().Type, step.want)
	}

	f.say(f.branch(thread.ID).Key, "go")
	f.ok(other.RenameThread(f.ctx, nil, last.ID, "the end"))
	for change := all.take(); change.ThreadID != last.ID; change = all.take() {
		same(t, "the thread of a change", change.ThreadID, thread.ID)
	}
}

func TestWatchGoesOnUnderNewSettingsAndEndsWithItsRights(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	thread := f.source("a")
	authority, revoke := context.WithCancel(f.ctx)
	defer revoke()
	feed := f.watchCatalog(f.sup(), codexsup.Query{})
	guest := f.watchCatalog(f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}, Authority: authority}), codexsup.Query{})

	f.configure(func(s *codexsup.Settings) { s.AppServer.RequestTimeout = 5 * time.Minute })
	feed.await(codexsup.ChangeResync, "", nil)
	f.ok(f.dial(f.home.Options()).RenameThread(f.ctx, nil, thread.ID, "renamed"))
	feed.await(codexsup.ChangeChanged, thread.ID, nil)

	revoke()
	f.refused(guest.end(), codexsup.ErrForbidden)
	f.restart()
	f.refused(feed.end(), codexsup.ErrUnavailable)
}

func TestARolloutThatIsCopiedInSlowlyAppearsOnceItIsWhole(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	thread := f.source("a")
	whole := f.read(thread.Path)
	f.ok(os.Remove(thread.Path))
	feed := f.watchCatalog(f.sup(), codexsup.Query{})
	asked := f.proxy.Add(codextest.Rule{Method: "thread/read"})
	f.ok(os.WriteFile(thread.Path, []byte(whole[:20]), 0o600))
	<-asked
	f.ok(os.WriteFile(thread.Path, []byte(whole), 0o600))
	feed.await(codexsup.ChangeAdded, thread.ID, nil)
}

// outsider changes a home as other programs do.
type outsider struct {
	*fixture
	random         *rand.Rand
	conn           *appserver.Conn
	live, archived []string
}

func (o *outsider) draw(ids *[]string) string {
	i := o.random.IntN(len(*ids))
	id := (*ids)[i]
	*ids = slices.Delete(*ids, i, i+1)
	return id
}

func (o *outsider) act() {
	var err error
	id := o.draw(&o.live)
	action := o.random.IntN(9)
	o.t.Log("action", action, "on", id)
	switch action {
	case 0:
		var made string
		made, err = codextest.NewThread(o.ctx, o.conn, "hello")
		o.live = append(o.live, made)
	case 1:
		_, err = codextest.RunTurn(o.ctx, o.conn, id, "more")
	case 2, 3:
		err = o.conn.RenameThread(o.ctx, nil, id, fmt.Sprint("name ", o.random.Int()))
	case 4:
		o.ok(o.conn.ArchiveThread(o.ctx, nil, id))
		o.archived = append(o.archived, id)
		return
	case 5:
		if len(o.archived) > 0 {
			o.live = append(o.live, o.draw(&o.archived))
			_, err = o.conn.UnarchiveThread(o.ctx, nil, o.live[len(o.live)-1])
		}
	case 6:
		o.home.Add(codextest.Thread{Time: longAgo.Add(time.Duration(o.random.IntN(5)) * time.Hour), Source: []string{"cli", "exec"}[o.random.IntN(2)]})
	case 7:
		thread, err := o.conn.ReadThread(o.ctx, id)
		if o.ok(err); thread.Status.Type == appserver.StatusNotLoaded {
			o.ok(os.Remove(thread.Path))
			return
		}
	case 8:
		o.ok(o.conn.Close())
		o.conn = o.dial(o.home.Options())
	}
	o.ok(err)
	o.live = append(o.live, id)
}

func TestTheIndexEqualsANativeListingAfterAnyOutsideChanges(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*catalogSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			o := &outsider{fixture: f, random: rand.New(rand.NewPCG(seed, 0))}
			for _, thread := range f.addTied(40, 4) {
				o.live = append(o.live, thread.ID)
			}
			feed := f.watchCatalog(f.sup(), codexsup.Query{})
			o.conn = f.dial(f.home.Options())
			hidden := f.history(f.chat("ours")).ThreadID

			line := func(name, cwd string, created, updated, recency int64) string {
				return fmt.Sprintln(name, cwd, created, updated, recency)
			}
			lineOf := func(s codexsup.Session) string { return line(s.Name, s.Cwd, s.CreatedAt, s.UpdatedAt, s.RecencyAt) }
			indexed := func() map[string]string {
				rows := map[string]string{}
				for _, row := range f.everyRow(codexsup.Query{}) {
					rows[row.ThreadID] = lineOf(row)
				}
				return rows
			}
			watched := indexed()
			for range 3 {
				for range 8 {
					o.act()
				}
				native := map[string]string{}
				f.eventually("the index equals Codex's list", func() bool {
					// The index goes first, so that it gets no help from this scan.
					rows := indexed()
					_, err := o.conn.ListThreads(f.ctx, appserver.ListParams{Limit: 100})
					f.ok(err)
					clear(native)
					for thread, err := range catalog.Threads(f.ctx, o.conn, appserver.ListParams{}) {
						f.ok(err)
						native[thread.ID] = line(thread.Name, thread.Cwd, thread.CreatedAt, thread.UpdatedAt, thread.RecencyAt)
					}
					delete(native, hidden)
					return maps.Equal(rows, native)
				})
				for !maps.Equal(watched, native) {
					if change := feed.take(); change.Session != nil {
						watched[change.ThreadID] = lineOf(*change.Session)
					} else {
						delete(watched, change.ThreadID)
					}
				}
			}
		})
	}
}
