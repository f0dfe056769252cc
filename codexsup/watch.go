package codexsup

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

const (
	// storePoll paces a watch's look at the store, which other processes write too.
	storePoll = 100 * time.Millisecond
	// readyWait is how long a slow home can hold back [ChangeReady].
	readyWait = 30 * time.Second
)

var (
	errReaderLeft = errors.New("the reader has left")
	errReplaced   = errors.New("other settings are in force")
)

// Change is one step of a [Supervisor.Watch].
type Change struct {
	Type     ChangeType `json:"type"`
	HostID   string     `json:"hostId,omitzero"`
	ThreadID string     `json:"threadId,omitzero"`
	// Session is the row as it is now, when it was added or changed.
	Session *Session `json:"session,omitzero"`
}

// ChangeType is the kind of a [Change].
type ChangeType string

// The kinds of change.
const (
	// ChangeReady comes first. A List made after it misses nothing.
	ChangeReady   ChangeType = "ready"
	ChangeAdded   ChangeType = "added"
	ChangeChanged ChangeType = "changed"
	ChangeRemoved ChangeType = "removed"
	// ChangeResync asks the watcher to list the host again: it came or went,
	// or the watcher fell too far behind.
	ChangeResync ChangeType = "resync"
)

// Watch gives the changes of the rows that q selects, by its Agent, Search,
// Cwd and HostIDs, and ends without an error when ctx does. A row that comes to
// match, or stops matching, is added or removed.
//
// List after [ChangeReady], and again after a [ChangeResync]. A change may
// repeat what such a list showed. A slow reader holds up nobody.
func (s *Supervisor) Watch(ctx context.Context, q Query) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		w := watch{s: s, q: q, filter: catalog.NewFilter(q.Search, q.Cwd), yield: yield}
		watching, stop := syncx.Until(ctx, s.open)
		defer stop()
		err := errReplaced
		for errors.Is(err, errReplaced) {
			err = w.run(watching)
		}
		if ctx.Err() == nil && !errors.Is(err, errReaderLeft) {
			yield(Change{}, err)
		}
	}
}

// watch is one call of Watch.
type watch struct {
	s      *Supervisor
	q      Query
	filter catalog.Filter
	yield  func(Change, error) bool

	// hosts are the local ones under the latest settings, and nil before ChangeReady.
	hosts []watchedHost
	agent *agent
	marks *marks
}

type watchedHost struct {
	localHost
	*catalog.Watcher
}

// run watches for as long as one setup is in force.
func (w *watch) run(ctx context.Context) (err error) {
	replaced := w.s.setup.Load().replaced
	if w.agent, err = w.s.openQuery(&w.q); err != nil {
		return err
	}
	if w.marks, err = w.s.marks(ctx); err != nil {
		return err
	}
	var relaying sync.WaitGroup
	defer relaying.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	remote, changes := make(chan Change), w.s.watchNodes(ctx, w.agent, w.q)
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
	poll := time.NewTicker(storePoll)
	defer poll.Stop()
	for err == nil {
		select {
		case <-ctx.Done():
			return errClosed()
		case <-replaced:
			return errReplaced
		case change := <-remote:
			err = w.relay(change)
			continue
		case <-wake:
		case <-poll.C:
		}
		// A replaced index reports itself lost. A list made on that word would
		// come before the new index is watched.
		if w.s.setup.Load().replaced != replaced {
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
	for _, host := range w.agent.hosts {
		host.catalog.resident(w.q.covers(host.id))
	}
	w.hosts = []watchedHost{}
	for _, host := range w.agent.hosts {
		if index := host.catalog.resident(false); index != nil && w.q.covers(host.id) {
			w.hosts = append(w.hosts, watchedHost{host, index.Watch(ctx, wake)})
		}
	}
}

// announce begins the watch, or after new settings has every host listed again.
func (w *watch) announce(earlier []watchedHost) error {
	if earlier == nil {
		return w.send(Change{Type: ChangeReady})
	}
	var ids []string
	for _, host := range append(earlier, w.hosts...) {
		ids = append(ids, host.id)
	}
	for _, node := range w.s.nodeHosts() {
		ids = append(ids, NodeHostPrefix+node.ID)
	}
	return w.resync(ids)
}

func (w *watch) resync(hostIDs []string) error {
	sent := map[string]bool{}
	for _, id := range hostIDs {
		if !sent[id] && w.q.covers(id) {
			if err := w.send(Change{Type: ChangeResync, HostID: id}); err != nil {
				return err
			}
		}
		sent[id] = true
	}
	return nil
}

func (w *watch) send(change Change) error {
	if err := w.s.caller.Require(ScopeWrite); err != nil {
		return err
	}
	if !w.yield(change, nil) {
		return errReaderLeft
	}
	return nil
}

func (w *watch) relay(change Change) error {
	if !w.q.covers(change.HostID) {
		return nil
	}
	if change.Session == nil {
		return w.send(change)
	}
	session := *change.Session
	session.SessionKey = w.marks.chats[model.Place{Host: change.HostID, Thread: session.ThreadID}].keys[w.agent.name]
	switch change.Session = &session; {
	case w.filter.PicksTitle(session.Name, session.Cwd):
	case change.Type == ChangeAdded:
		return nil
	default:
		change.Type, change.Session = ChangeRemoved, nil
	}
	return w.send(change)
}

// catchUp sends what has changed in the indexes and in the store.
func (w *watch) catchUp(ctx context.Context) (err error) {
	before := w.marks
	if _, err = w.s.openCatalog(w.q.Agent); err != nil {
		return err
	}
	if w.marks, err = w.s.marks(ctx); err != nil {
		return err
	}
	marked := w.marks.changedSince(before)
	var stale []string
	for _, host := range w.hosts {
		changes, lost := host.Take()
		if lost {
			stale = append(stale, host.id)
			continue
		}
		for _, c := range changes {
			if err := w.compare(host, c.ID, w.session(host, before, c.Before), w.session(host, before, c.After)); err != nil {
				return err
			}
		}
		for _, id := range marked[host.homeID] {
			row := host.Row(id)
			if err := w.compare(host, id, w.session(host, before, row), w.session(host, w.marks, row)); err != nil {
				return err
			}
		}
	}
	if len(marked) > 0 {
		for _, node := range w.s.nodeHosts() {
			if id := NodeHostPrefix + node.ID; marked[id] != nil {
				stale = append(stale, id)
			}
		}
	}
	return w.resync(stale)
}

// compare sends the change from one form of a row to the next, if there is one.
func (w *watch) compare(host watchedHost, id string, was, now *Session) error {
	change := Change{Type: ChangeChanged, HostID: host.id, ThreadID: id, Session: now}
	switch {
	case reflect.DeepEqual(was, now):
		return nil
	case was == nil:
		change.Type = ChangeAdded
	case now == nil:
		change.Type = ChangeRemoved
	}
	return w.send(change)
}

// session is a row as this watch shows it, or nil. A thread is marked as made
// before Codex lists it, so the latest marks hide no row that was shown.
func (w *watch) session(host watchedHost, m *marks, row *catalog.Row) *Session {
	if !w.filter.Picks(row) || w.marks.made[host.homeID][row.ID] {
		return nil
	}
	session := new(Session)
	w.s.rowView(w.agent, host.home, m).project(row, session)
	return session
}
