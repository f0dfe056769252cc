package status

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

const (
	// hostWait is how long a slow host can hold back the first Overview.
	hostWait = 10 * time.Second
	// maxSteps bounds the steps of one host that a slow reader has left unread. The oldest go first.
	maxSteps = 1024
)

// Service gives the status to one caller.
type Service struct {
	Life    *life.Life
	Store   *records.Store
	Homes   *homes.Registry
	Nodes   *fleet.Nodes
	Targets *target.Locator
	Board   *Board
	// Describe gives a Chat as callers see it.
	Describe func(store.Chat) api.Chat
}

// Status serves the Supervisor's method of that name.
func (s *Service) Status(ctx context.Context, q api.StatusQuery) (api.Overview, error) {
	for overview, err := range s.watch(ctx, q, true) {
		return overview, err
	}
	return api.Overview{}, api.AsError(ctx.Err())
}

// WatchStatus serves the Supervisor's method of that name.
func (s *Service) WatchStatus(ctx context.Context, q api.StatusQuery) iter.Seq2[api.Overview, error] {
	return s.watch(ctx, q, false)
}

// watch is patient if there will be no second Overview. It then waits for a local Codex that is indexing, as a list does.
func (s *Service) watch(ctx context.Context, q api.StatusQuery, patient bool) iter.Seq2[api.Overview, error] {
	return func(yield func(api.Overview, error) bool) {
		watching, stop := syncx.Until(ctx, s.Life.Open)
		defer stop()
		w := watch{
			s: s, q: q, patient: patient, began: time.Now(), wake: make(chan struct{}, 1),
			hosts: map[string]*host{}, chats: chats{s: s}, told: map[itemKey]mark{},
		}
		defer w.keepHosts(nil)
		if err := w.run(watching, func(o api.Overview) bool { return yield(o, nil) }); err != nil && ctx.Err() == nil {
			if s.Life.Open.Err() != nil {
				err = life.Closed()
			}
			yield(api.Overview{}, err)
		}
	}
}

// watch is one call of WatchStatus.
type watch struct {
	s       *Service
	q       api.StatusQuery
	patient bool
	began   time.Time
	wake    chan struct{}

	hosts map[string]*host
	chats chats
	// last is the Overview that was given last, without its Changed.
	last *api.Overview
	told map[itemKey]mark
}

// host is one of a watch's hosts.
type host struct {
	id, label string
	source    source
	// storeID is the host's name in the store.
	storeID string
	leave   func()

	mu     sync.Mutex
	latest *report
}

func (w *watch) run(ctx context.Context, yield func(api.Overview) bool) error {
	if _, err := w.s.Targets.OpenCatalog(w.q.Agent); err != nil {
		return err
	}
	stored, err := w.s.Store.Watch(ctx)
	if err != nil {
		return explain.Store(err)
	}
	if w.s.Nodes.Link != nil {
		notices := w.s.Nodes.Link.Notices(ctx)
		go func() {
			for range notices {
				syncx.Wake(w.wake)
			}
		}()
	}
	for {
		replaced := w.s.Homes.Current().Replaced
		if err := w.chooseHosts(); err != nil {
			return err
		}
		var next time.Time
		if time.Since(w.began) < hostWait {
			next = w.began.Add(hostWait)
		}
		if w.last != nil || w.allHeard(next.IsZero()) {
			overview, err := w.gather(ctx)
			if err != nil {
				return err
			}
			if w.isNews(overview) && !yield(overview) {
				return nil
			}
			next = w.nextLook()
		}
		select {
		case <-w.wake:
		case <-stored:
		case <-replaced:
		case <-life.Revoked(w.s.Targets.Caller):
		case <-alarm(next):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *watch) covers(hostID string) bool {
	return len(w.q.HostIDs) == 0 || slices.Contains(w.q.HostIDs, hostID)
}

// chooseHosts listens to the hosts that there are now.
func (w *watch) chooseHosts() error {
	agent, err := w.s.Targets.OpenCatalog(w.q.Agent)
	if err != nil {
		return err
	}
	var hosts []*host
	for _, local := range agent.Hosts {
		from := source{home: local.Home, withDaemon: !w.s.Homes.Current().DaemonDisabled}
		hosts = append(hosts, &host{id: local.ID, label: local.Label, storeID: local.HomeID, source: from})
	}
	for _, node := range w.s.Nodes.Hosts() {
		id := api.NodeHostPrefix + node.ID
		hosts = append(hosts, &host{id: id, label: cmp.Or(node.Label, node.ID), storeID: id, source: source{nodeID: node.ID}})
	}
	for _, id := range w.q.HostIDs {
		if w.last == nil && !slices.ContainsFunc(hosts, func(h *host) bool { return h.id == id }) {
			return api.ErrNotFound.Errorf("there is no host %.300q; a list of the catalog shows the hosts", id)
		}
	}
	w.keepHosts(slices.DeleteFunc(hosts, func(h *host) bool { return !w.covers(h.id) }))
	return nil
}

func (w *watch) keepHosts(hosts []*host) {
	before := w.hosts
	w.hosts = map[string]*host{}
	for _, h := range hosts {
		if known := before[h.id]; known != nil && known.source == h.source {
			known.label, w.hosts[h.id] = h.label, known
			delete(before, h.id)
			continue
		}
		w.hosts[h.id] = h
		h.leave = w.s.Board.listen(w.s.Life, h.source, w.s.follower(h.source), func(r report) {
			h.hear(r)
			syncx.Wake(w.wake)
		})
	}
	for _, h := range before {
		h.leave()
	}
}

func (s *Service) follower(from source) func(context.Context, func(report)) {
	return func(ctx context.Context, publish func(report)) {
		if from.home != nil {
			track(ctx, from.home, from.withDaemon, publish)
		} else {
			followNode(ctx, s.Nodes, from.nodeID, publish)
		}
	}
}

func (h *host) hear(r report) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.latest != nil {
		r.steps = append(slices.Clip(h.latest.steps), r.steps...)
	}
	r.steps = r.steps[max(0, len(r.steps)-maxSteps):]
	h.latest = &r
}

// take gives the latest report, with each step that was not taken yet.
func (h *host) take() report {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.latest == nil {
		return report{err: api.ErrUnavailable.Errorf("it has not answered yet; its Codex may still be indexing")}
	}
	r := *h.latest
	h.latest.steps = nil
	return r
}

// allHeard reports whether the first Overview can be given.
func (w *watch) allHeard(overdue bool) bool {
	for _, h := range w.hosts {
		h.mu.Lock()
		heard := h.latest != nil
		h.mu.Unlock()
		if !heard && (!overdue || w.patient && h.source.home != nil) {
			return false
		}
	}
	return true
}

// gather puts the hosts' reports and the Chats together.
func (w *watch) gather(ctx context.Context) (api.Overview, error) {
	overview, reports := api.Overview{Items: []api.Work{}}, map[*host]report{}
	var places []model.Place
	for _, id := range slices.Sorted(maps.Keys(w.hosts)) {
		h := w.hosts[id]
		r := h.take()
		if reports[h] = r; r.err != nil {
			overview.Errors = append(overview.Errors, api.HostFailure{HostID: id, Label: h.label, Error: r.err})
		}
		for _, work := range slices.Concat(r.steps, r.items) {
			places = append(places, model.Place{Host: h.storeID, Thread: work.ThreadID})
		}
	}
	// Read last, so that the store knows of each turn of a Chat that a host has told of.
	steps, err := w.chats.catchUp(ctx, places)
	if err != nil {
		return overview, err
	}
	items := map[itemKey]api.Work{}
	for _, work := range w.chats.items() {
		if h := w.hosts[work.HostID]; h != nil && h.source.nodeID != "" && !ended(work) && w.isAway(h) {
			// What it waited for cannot be answered now, and may be long settled.
			work.State, work.Doing, work.Detail, work.WaitID = api.WorkUnknown, outOfReach, "", ""
		}
		items[keyOf(work)] = work
	}
	for h, r := range reports {
		for i, work := range slices.Concat(r.steps, r.items) {
			work.HostID = h.id
			switch work, shown := w.chats.adopt(model.Place{Host: h.storeID, Thread: work.ThreadID}, work); {
			case !shown:
			case i < len(r.steps):
				steps = append(steps, work)
			default:
				items[keyOf(work)] = work
			}
		}
	}
	overview.Items = append(overview.Items, w.onHosts(slices.SortedFunc(maps.Values(items), compare))...)
	overview.Changed = w.changes(w.onHosts(steps), overview)
	return overview, nil
}

func (w *watch) isAway(node *host) bool {
	_, err := w.s.Nodes.Live(node.source.nodeID)
	return fleet.Lost(err)
}

// onHosts keeps the items of the watch's hosts, and labels them.
func (w *watch) onHosts(items []api.Work) []api.Work {
	items = slices.DeleteFunc(items, func(work api.Work) bool { return !w.covers(work.HostID) })
	for i, work := range items {
		if h := w.hosts[work.HostID]; h != nil {
			items[i].HostLabel = h.label
		}
	}
	return items
}

func (w *watch) isNews(overview api.Overview) bool {
	news := len(overview.Changed) > 0
	// The reader may change its own copy.
	overview.Items, overview.Errors, overview.Changed = slices.Clone(overview.Items), slices.Clone(overview.Errors), nil
	news = news || w.last == nil || !reflect.DeepEqual(*w.last, overview)
	w.last = &overview
	return news
}

// nextLook is when a Chat's item may change with no notice: it expires, or its process has died.
func (w *watch) nextLook() (next time.Time) {
	for _, work := range w.chats.items() {
		next = earliest(next, cmp.Or(expiry(work), time.Now().Add(pulse)))
	}
	return next
}
