package browse

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/daemon"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// readyWait is how long a slow home can hold back [api.ChangeReady].
const readyWait = 30 * time.Second

var (
	errReaderLeft = errors.New("the reader has left")
	errReplaced   = errors.New("other settings are in force")
)

// StatusWatch is the Supervisor's WatchStatus.
type StatusWatch func(context.Context, api.StatusQuery) iter.Seq2[api.Overview, error]

// Watch serves the Supervisor's method of that name.
func (s *Browser) Watch(ctx context.Context, q api.Query, status StatusWatch) iter.Seq2[api.Change, error] {
	return func(yield func(api.Change, error) bool) {
		w := watch{s: s, q: q, filter: catalog.NewFilter(q.Search, q.Cwd), yield: yield}
		w.filter.Untitled = q.Untitled
		watching, stop := syncx.Until(ctx, s.Life.Open)
		var relaying sync.WaitGroup
		defer relaying.Wait()
		defer stop()
		err := errReplaced
		if q.Status {
			w.overviews = make(chan overview)
			relaying.Go(func() { w.relayStatus(watching, status) })
			// From the first Overview on, no step is missed.
			select {
			case first := <-w.overviews:
				err = cmp.Or(first.err, err)
			case <-watching.Done():
			}
		}
		for errors.Is(err, errReplaced) {
			err = w.run(watching)
		}
		if ctx.Err() == nil && !errors.Is(err, errReaderLeft) {
			yield(api.Change{}, err)
		}
	}
}

// watch is one call of Watch.
type watch struct {
	s      *Browser
	q      api.Query
	filter catalog.Filter
	yield  func(api.Change, error) bool
	// overviews is nil unless the query asks for status.
	overviews chan overview

	// hosts are the local ones under the latest settings, and nil before ChangeReady.
	hosts []watchedHost
	agent *homes.Agent
	marks *marks
}

type watchedHost struct {
	homes.Host
	*catalog.Watcher
	// running is what the home's daemon was running when its rows were last sent.
	running daemon.Running
}

type overview struct {
	api.Overview
	err error
}

func (w *watch) relayStatus(ctx context.Context, status StatusWatch) {
	for next, err := range status(ctx, api.StatusQuery{Agent: w.q.Agent, HostIDs: w.q.HostIDs}) {
		select {
		case w.overviews <- overview{next, err}:
		case <-ctx.Done():
			return
		}
	}
}

func (w *watch) sendSteps(o overview) error {
	for _, work := range o.Changed {
		if !w.filter.PicksTitle(work.Name, work.Cwd) {
			continue
		}
		if err := w.send(api.Change{Type: api.ChangeStatus, HostID: work.HostID, ThreadID: work.ThreadID, Work: &work}); err != nil {
			return err
		}
	}
	return o.err
}

// run watches for as long as one setup is in force.
func (w *watch) run(ctx context.Context) (err error) {
	replaced := w.s.Homes.Current().Replaced
	if w.agent, err = w.s.openQuery(&w.q); err != nil {
		return err
	}
	var relaying sync.WaitGroup
	defer relaying.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stored, err := w.s.Store.Watch(ctx)
	if err != nil {
		return explain.Store(err)
	}
	if w.marks, err = w.s.marks(ctx); err != nil {
		return err
	}
	daemons := w.s.Listing.daemons.Changes(ctx)
	remote, changes := make(chan api.Change), w.s.Nodes.Watch(ctx, w.agent.Name, w.q)
	relaying.Go(func() {
		for change := range changes {
			select {
			case remote <- change:
			case <-ctx.Done():
				return
			}
		}
	})

	wake, earlier := make(chan struct{}, 1), w.hosts
	w.attach(ctx, wake)
	for _, host := range w.hosts {
		defer host.Close()
	}
	if ctx.Err() == nil {
		err = w.announce(earlier)
	}
	for err == nil {
		select {
		case <-ctx.Done():
			return life.Closed()
		case <-replaced:
			return errReplaced
		case change := <-remote:
			err = w.relay(change)
			continue
		case next := <-w.overviews:
			err = w.sendSteps(next)
			continue
		case <-wake:
		case <-stored:
		case <-daemons:
		case <-life.Revoked(w.s.Caller):
		}
		// A replaced index reports itself lost. A list made on that word would
		// come before the new index is watched.
		if w.s.Homes.Current().Replaced != replaced {
			return errReplaced
		}
		err = w.catchUp(ctx)
	}
	return err
}

// attach starts every index before it waits for any.
func (w *watch) attach(ctx context.Context, wake chan<- struct{}) {
	ctx, cancel := context.WithTimeout(ctx, readyWait)
	defer cancel()
	for _, host := range w.agent.Hosts {
		host.Catalog.Resident(covers(w.q, host.ID))
	}
	w.hosts = []watchedHost{}
	for _, host := range w.agent.Hosts {
		if index := host.Catalog.Resident(false); index != nil && covers(w.q, host.ID) {
			w.hosts = append(w.hosts, watchedHost{host, index.Watch(ctx, wake), w.s.running(host.Home)})
		}
	}
}

// announce begins the watch, or after new settings has every host listed again.
func (w *watch) announce(earlier []watchedHost) error {
	if earlier == nil {
		return w.send(api.Change{Type: api.ChangeReady})
	}
	var ids []string
	for _, host := range append(earlier, w.hosts...) {
		ids = append(ids, host.ID)
	}
	for _, node := range w.s.Nodes.Hosts() {
		ids = append(ids, api.NodeHostPrefix+node.ID)
	}
	return w.resync(ids)
}

func (w *watch) resync(hostIDs []string) error {
	sent := map[string]bool{}
	for _, id := range hostIDs {
		if !sent[id] && covers(w.q, id) {
			if err := w.send(api.Change{Type: api.ChangeResync, HostID: id}); err != nil {
				return err
			}
		}
		sent[id] = true
	}
	return nil
}

func (w *watch) send(change api.Change) error {
	if err := w.s.Caller.Require(api.ScopeWrite); err != nil {
		return err
	}
	if !w.yield(change, nil) {
		return errReaderLeft
	}
	return nil
}

func (w *watch) relay(change api.Change) error {
	if !covers(w.q, change.HostID) {
		return nil
	}
	if change.Session == nil {
		return w.send(change)
	}
	session := *change.Session
	session.SessionKey = w.marks.chats[model.Place{Host: change.HostID, Thread: session.ThreadID}].keys[w.agent.Name]
	switch change.Session = &session; {
	case w.filter.PicksTitle(session.Name, session.Cwd):
	case change.Type == api.ChangeAdded:
		return nil
	default:
		change.Type, change.Session = api.ChangeRemoved, nil
	}
	return w.send(change)
}

// catchUp sends what has changed in the indexes and in the store.
func (w *watch) catchUp(ctx context.Context) (err error) {
	before := w.marks
	if _, err = w.s.Targets.OpenCatalog(w.q.Agent); err != nil {
		return err
	}
	if w.marks, err = w.s.marks(ctx); err != nil {
		return err
	}
	marked := w.marks.changedSince(before)
	var stale []string
	for i, was := range w.hosts {
		w.hosts[i].running = w.s.running(was.Home)
		host := w.hosts[i]
		changes, lost := host.Take()
		if lost {
			stale = append(stale, host.ID)
			continue
		}
		for _, c := range changes {
			if err := w.compare(host, c.ID, w.session(was, before, c.Before), w.session(was, before, c.After)); err != nil {
				return err
			}
		}
		for _, id := range slices.Compact(slices.Sorted(slices.Values(append(host.running.Differs(was.running), marked[host.HomeID]...)))) {
			row := host.Row(id)
			if err := w.compare(host, id, w.session(was, before, row), w.session(host, w.marks, row)); err != nil {
				return err
			}
		}
	}
	if len(marked) > 0 {
		for _, node := range w.s.Nodes.Hosts() {
			if id := api.NodeHostPrefix + node.ID; marked[id] != nil {
				stale = append(stale, id)
			}
		}
	}
	return w.resync(stale)
}

// compare sends the change from one form of a row to the next, if there is one.
func (w *watch) compare(host watchedHost, id string, was, now *api.Session) error {
	change := api.Change{Type: api.ChangeChanged, HostID: host.ID, ThreadID: id, Session: now}
	switch {
	case reflect.DeepEqual(was, now):
		return nil
	case was == nil:
		change.Type = api.ChangeAdded
	case now == nil:
		change.Type = api.ChangeRemoved
	}
	return w.send(change)
}

// session is a row as this watch shows it, or nil. A thread is marked as made
// before Codex lists it, so the latest marks hide no row that was shown.
func (w *watch) session(host watchedHost, m *marks, row *catalog.Row) *api.Session {
	if !w.filter.Picks(row) || w.marks.made[host.HomeID][row.ID] {
		return nil
	}
	session := new(api.Session)
	view := w.s.rowView(w.agent, host.Home, m)
	view.running = func() daemon.Running { return host.running }
	view.project(row, session)
	return session
}
