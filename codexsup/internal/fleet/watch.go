package fleet

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	// nodePollInterval is the least time between two polls of a node, and
	// between two attempts to have one push its changes.
	nodePollInterval = 30 * time.Second
	nodePushTimeout  = time.Hour
	// maxNodeChanges is how many changes a node may push in a second, and how
	// many may wait for one watcher.
	maxNodeChanges = 1000
)

// nodeWatch follows the nodes for all of a Supervisor's watchers, and only
// while there is one.
type nodeWatch struct {
	mu sync.Mutex
	// feeds is keyed by agent, since an OpenClaw node may have a catalog for each.
	feeds map[string]*nodeFeed
}

type nodeFeed struct {
	stop     context.CancelFunc
	watchers map[*nodeWatcher]bool
}

type nodeWatcher struct {
	pending []api.Change
	wake    chan struct{}
}

// Watch gives the changes on nodes from the moment of the call, until ctx
// ends. A query of local hosts alone leaves the nodes in peace.
func (s *Nodes) Watch(ctx context.Context, agent string, q api.Query) iter.Seq[api.Change] {
	w := &nodeWatcher{wake: make(chan struct{}, 1)}
	namesNode := slices.ContainsFunc(q.HostIDs, func(id string) bool { return strings.HasPrefix(id, api.NodeHostPrefix) })
	if s.Link != nil && (namesNode || len(q.HostIDs) == 0) {
		context.AfterFunc(ctx, s.joinNodeFeed(agent, w))
	}
	return func(yield func(api.Change) bool) {
		for {
			select {
			case <-ctx.Done():
				return
			case <-w.wake:
			}
			s.nodeWatch.mu.Lock()
			changes := w.pending
			w.pending = nil
			s.nodeWatch.mu.Unlock()
			for _, change := range changes {
				if !yield(change) {
					return
				}
			}
		}
	}
}

func (s *Nodes) joinNodeFeed(agent string, w *nodeWatcher) (leave func()) {
	all := &s.nodeWatch
	all.mu.Lock()
	defer all.mu.Unlock()
	feed := all.feeds[agent]
	if feed == nil {
		ctx, stop := context.WithCancel(s.life.Open)
		feed = &nodeFeed{stop: stop, watchers: map[*nodeWatcher]bool{}}
		if all.feeds == nil {
			all.feeds = map[string]*nodeFeed{}
		}
		all.feeds[agent] = feed
		notices := s.Link.Notices(ctx)
		s.life.Spawn(func() { s.feedNodes(ctx, agent, notices, func(c api.Change) { all.publish(feed, c) }) })
	}
	feed.watchers[w] = true
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if delete(feed.watchers, w); len(feed.watchers) == 0 {
			feed.stop()
			delete(all.feeds, agent)
		}
	}
}

// publish never waits. A watcher that is too far behind on a node is asked to
// list it again, which stands for all of its changes until then.
func (all *nodeWatch) publish(feed *nodeFeed, change api.Change) {
	all.mu.Lock()
	defer all.mu.Unlock()
	resync := api.Change{Type: api.ChangeResync, HostID: change.HostID}
	for w := range feed.watchers {
		own := change
		if change == resync || len(w.pending) >= maxNodeChanges || slices.Contains(w.pending, resync) {
			own, w.pending = resync, slices.DeleteFunc(w.pending, func(c api.Change) bool { return c.HostID == change.HostID })
		} else if change.Session != nil {
			own.Session = new(*change.Session)
		}
		w.pending = append(w.pending, own)
		syncx.Wake(w.wake)
	}
}

// feedNodes keeps one follower for each node that is connected with a catalog.
func (s *Nodes) feedNodes(ctx context.Context, agent string, notices iter.Seq[string], publish func(api.Change)) {
	var followers sync.WaitGroup
	defer followers.Wait()
	stops := map[string]context.CancelFunc{}
	follow := func(id string) {
		if stop := stops[id]; stop != nil {
			stop()
			delete(stops, id)
		}
		node, err := s.Live(id, nodecmd.ThreadsList)
		if err != nil {
			return
		}
		ctx, stop := context.WithCancel(ctx)
		stops[id] = stop
		if node.Has(nodecmd.Watch) {
			followers.Go(func() { s.followNode(ctx, agent, node, publish) })
		} else {
			followers.Go(func() { s.pollNode(ctx, agent, node, publish) })
		}
	}
	for _, node := range s.Hosts() {
		follow(node.ID)
	}
	for id := range notices {
		follow(id)
		publish(api.Change{Type: api.ChangeResync, HostID: api.NodeHostPrefix + id})
	}
}

// pollNode compares a node's newest rows with those of its last poll. The first
// has none to compare with, and so always asks for a new list.
func (s *Nodes) pollNode(ctx context.Context, agent string, node api.Node, publish func(api.Change)) {
	var last *api.Host
	for syncx.Sleep(ctx, nodePollInterval) == nil {
		host := s.List(ctx, agent, node, api.Query{Limit: nodecmd.MaxRows})
		host.NextCursor = ""
		if ctx.Err() == nil && !reflect.DeepEqual(&host, last) {
			publish(api.Change{Type: api.ChangeResync, HostID: host.HostID})
		}
		last = &host
	}
}

// followNode has a node push its changes. Each attempt begins with the node's
// own resync, so nothing is lost between two.
func (s *Nodes) followNode(ctx context.Context, agent string, node api.Node, publish func(api.Change)) {
	for {
		next := time.Now().Add(nodePollInterval)
		err := s.hearNode(ctx, agent, node, publish)
		if ctx.Err() != nil {
			return
		}
		s.life.Log.Debug("a node stopped pushing its changes", "node", node.ID, "error", err)
		publish(api.Change{Type: api.ChangeResync, HostID: nodeHostID(node)})
		if syncx.Sleep(ctx, time.Until(next)) != nil {
			return
		}
	}
}

func (s *Nodes) hearNode(ctx context.Context, agent string, node api.Node, publish func(api.Change)) error {
	params, err := nodecmd.Encode(nodecmd.WatchParams{AgentID: agent})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		lines  nodecmd.Lines
		second int64
		count  int
	)
	take := func(line []byte) error {
		if now := time.Now().Unix(); now != second {
			second, count = now, 0
		}
		if count++; count > maxNodeChanges {
			return errors.New("it pushes too many")
		}
		pushed, err := nodecmd.Decode[nodecmd.Change](line)
		if err != nil {
			return err
		}
		change := api.Change{Type: api.ChangeType(pushed.Type), HostID: nodeHostID(node), ThreadID: pushed.ThreadID}
		if pushed.Row != nil {
			change.Session = new(nodeSession(node, *pushed.Row))
		}
		publish(change)
		return nil
	}
	_, err = s.Link.Invoke(ctx, api.Invocation{
		NodeID: node.ID, Command: nodecmd.Watch, Params: params, Timeout: nodePushTimeout,
		Progress: func(chunk string) {
			if ctx.Err() == nil {
				if err := lines.Add(chunk, take); err != nil {
					cancel(err)
				}
			}
		},
	})
	return errors.Join(err, context.Cause(ctx))
}
