package status

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"reflect"
	"slices"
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
