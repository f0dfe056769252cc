package status

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/internal/syncx"
)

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

func (w *watch) isAway(node *host) bool {
	_, err := w.s.Nodes.Live(node.source.nodeID)
	return fleet.Lost(err)
}
