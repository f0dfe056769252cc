package browse

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/internal/filewatch"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	// followRest is the least time between two reads of a followed thread.
	followRest = 25 * time.Millisecond
	// followPoll is the most between two looks at one that has no news.
	followPoll = 500 * time.Millisecond
	// followIdlePoll takes its place between turns, when the file's watch tells of the next.
	followIdlePoll = 2 * time.Second
	// followSettle is how long after a write Codex's reads may still lag it.
	followSettle = 2 * time.Second
	// followRetries is how many reads in a row may fail, as while Codex
	// restarts or an archive is half done.
	followRetries = 3
)

// Follow serves the Supervisor's method of that name.
func (s *Browser) Follow(ctx context.Context, ref api.Ref) iter.Seq2[api.Event, error] {
	return s.FollowSince(ctx, ref, "")
}

// FollowSince is Follow from the start of an earlier turn on. If that is gone,
// it begins with an [api.EventReverted].
func (s *Browser) FollowSince(ctx context.Context, ref api.Ref, turnID string) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		following, stop := syncx.Until(ctx, s.Life.Open)
		defer stop()
		f := follower{s: s, ref: ref, yield: yield, since: turnID}
		switch err := f.run(following); {
		case err == nil, ctx.Err() != nil, errors.Is(err, errReaderLeft):
		case s.Life.Open.Err() != nil:
			yield(api.Event{}, life.Closed())
		default:
			yield(api.Event{}, explain.Native(err, f.ref.ThreadID))
		}
	}
}

// follower is one call of Follow.
type follower struct {
	s     *Browser
	ref   api.Ref
	yield func(api.Event, error) bool

	// dir and path are the home and the rollout, where they can be seen.
	dir, path string
	begun     bool
	// since is the turn that the next read goes back to. Without one, the first read gives the newest.
	since string
	// turn is the newest one that was shown, without its items, and items has
	// a fingerprint of each of those.
	turn  appserver.Turn
	items map[string]uint64
	done  bool
}

func (f *follower) run(ctx context.Context) error {
	t, err := f.s.Targets.Locate(f.ref)
	if err == nil {
		t, err = f.s.Targets.Complete(ctx, t)
	}
	if err != nil {
		return err
	}
	if f.ref.ThreadID = t.Thread; t.Home == nil {
		return f.relay(ctx, t.NodeID)
	}

	var seen trace
	writes, index := newFileWatch(), newFileWatch()
	defer writes.close()
	defer index.close()
	for changed, failures := time.Now(), 0; ; {
		if t, err = f.s.Targets.Locate(f.ref); err != nil {
			return err
		}
		if now := f.trace(); now != seen {
			seen, changed = now, time.Now()
		}
		if time.Since(changed) < followSettle || f.path == "" || failures > 0 || index.stirred(f.dir) && f.moved(ctx, t.Home) {
			archived, err := f.read(ctx, t.Home)
			switch {
			case err == nil && !archived:
				failures = 0
			case err == nil, !f.begun, failures == followRetries, errors.Is(err, errReaderLeft):
				return err
			default:
				failures++
			}
		}
		if err := syncx.Sleep(ctx, followRest<<(2*failures)); err != nil {
			return err
		}
		written, poll := writes.of(f.path), followPoll
		if f.done && writes.watch != nil && failures == 0 && time.Since(changed) > followSettle {
			poll = followIdlePoll
		}
		select {
		case <-written:
		case <-time.After(min(time.Since(changed), poll)):
		case <-ctx.Done():
		}
	}
}

// relay gives the events of a node's thread, for as long as the caller may have them.
func (f *follower) relay(ctx context.Context, nodeID string) error {
	for event, err := range f.s.Nodes.Follow(ctx, nodeID, f.ref.ThreadID, f.since) {
		if err == nil {
			_, err = f.s.Targets.Locate(f.ref)
		}
		if err != nil || !f.yield(event, nil) {
			return err
		}
	}
	return nil
}

// moved reports whether the thread has another rollout now. A revert leaves the old one as it was.
func (f *follower) moved(ctx context.Context, h *homes.Home) bool {
	lease, err := h.Read(ctx)
	if err != nil {
		return false
	}
	defer lease.Release()
	thread, err := lease.ReadThread(ctx, f.ref.ThreadID)
	return err == nil && thread.Path != f.path
}

// fileWatch follows one path at a time.
type fileWatch struct {
	path    string
	watch   *filewatch.Watch
	changed chan struct{}
}

func newFileWatch() *fileWatch { return &fileWatch{changed: make(chan struct{}, 1)} }

// of has a value after the path has changed, if that can be watched.
func (w *fileWatch) of(path string) <-chan struct{} {
	if path != w.path || w.watch == nil {
		w.close()
		w.path = path
		w.watch, _ = filewatch.Start(path, func(string) { syncx.Wake(w.changed) })
	}
	return w.changed
}

// stirred reports whether the path may have changed since the last call.
func (w *fileWatch) stirred(path string) bool {
	watched := w.watch != nil
	select {
	case <-w.of(path):
		return true
	default:
		return !watched
	}
}

func (w *fileWatch) close() { w.watch.Stop() }

// trace is what the files show of a thread. While it stays the same, Codex has
// nothing new to say.
type trace struct {
	size, modified int64
	gone           bool
	lock           holder.State
}

func (f *follower) trace() trace {
	t := trace{lock: holder.Of(f.dir, f.ref.ThreadID)}
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		info, err = os.Stat(f.path + ".zst")
	}
	if t.gone = err != nil; !t.gone {
		t.size, t.modified = info.Size(), info.ModTime().UnixNano()
	}
	return t
}

// read shows what is new.
func (f *follower) read(ctx context.Context, h *homes.Home) (archived bool, err error) {
	lease, dir, err := h.ReadFiles(ctx)
	if err != nil {
		return false, err
	}
	defer lease.Release()
	id := f.ref.ThreadID
	thread, err := h.ReadUnarchived(ctx, lease.Conn, id)
	if archived = thread.Archived() && f.begun; err != nil && !archived {
		return false, err
	}
	if f.dir = dir; dir != "" {
		f.path = thread.Path
	}

	unheld := func() bool { return holder.Of(dir, id) == holder.State{Known: true} }
	abandoned := unheld()
	var turns []appserver.Turn
	for turn, err := range homes.TurnsBack(ctx, lease.Conn, id, 1) {
		if err != nil && archived {
			break
		} else if err != nil {
			return false, err
		}
		turns = append(turns, turn)
		older := turn.StartedAt != 0 && turn.StartedAt < f.turn.StartedAt
		if turn.ID == f.since || f.since == "" && !f.begun || older || len(turns) == homes.NativePage {
			break
		}
	}
	if found := len(turns) > 0 && turns[len(turns)-1].ID == f.since; f.since != "" && !found && !archived {
		turns, f.since, f.turn = turns[:min(len(turns), 1)], "", appserver.Turn{}
		if !f.yield(api.Event{Type: api.EventReverted}, nil) {
			return false, errReaderLeft
		}
	}
	if len(turns) == 0 && !f.begun && abandoned && homes.LacksHistory(thread) {
		return false, explain.NoHistory(id)
	}
	// Free both before and after the read, so no turn began or ended during it.
	f.begun, abandoned = true, archived || abandoned && unheld()
	for i, turn := range slices.Backward(turns) {
		for _, event := range f.news(turn, i > 0 || abandoned) {
			if !f.yield(event, nil) {
				return false, errReaderLeft
			}
		}
	}
	return archived, nil
}

// news is the events of a turn that were not shown yet. A turn that is over
// will get no end of its own any more.
func (f *follower) news(turn appserver.Turn, over bool) (events []api.Event) {
	if turn.ID != f.turn.ID {
		if f.turn.ID != "" && !f.done {
			events = append(events, api.Event{Type: api.EventDone, TurnID: f.turn.ID, Status: api.Interrupted})
		}
		f.turn, f.items, f.done = appserver.Turn{ID: turn.ID, StartedAt: turn.StartedAt}, map[string]uint64{}, false
		f.since = turn.ID
		events = append(events, api.Event{Type: api.EventStarted, TurnID: turn.ID})
	}
	if f.done {
		return events
	}
	end := api.Event{Type: api.EventDone, TurnID: turn.ID, Status: api.Status(turn.Status)}
	for _, item := range turn.Items {
		if sum := xxh3.Hash(item.Raw); f.items[item.ID] != sum {
			f.items[item.ID] = sum
			events = append(events, api.Event{Type: api.EventItem, TurnID: turn.ID, Entry: new(api.Describe(item))})
		}
	}
	if f.done = over || !turn.Unfinished(); !f.done {
		return events
	}
	for _, item := range slices.Backward(turn.Items) {
		if item.Type == appserver.ItemAgentMessage {
			end.Text = api.Describe(item).Text
			break
		}
	}
	switch {
	case turn.Unfinished():
		end.Status = api.Interrupted
	case end.Status == api.Failed && turn.Error != nil:
		end.Error = api.ErrTurnFailed.Errorf("%s%s", explain.TurnFailed, explain.Scrub(turn.Error.Message, f.dir))
	}
	return append(events, end)
}
