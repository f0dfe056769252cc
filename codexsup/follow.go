package codexsup

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	// followRest is the least time between two reads of a followed thread.
	followRest = 25 * time.Millisecond
	// followPoll is the most between two looks at one that has no news.
	followPoll = 500 * time.Millisecond
	// followSettle is how long after a write Codex's reads may still lag it.
	followSettle = 2 * time.Second
	// followRetries is how many reads in a row may fail, as while Codex
	// restarts or an archive is half done.
	followRetries = 3
)

// Follow shows a local thread as another process runs it, from the start of
// its newest turn on. It only reads, so there are no deltas and no requests:
// each turn is an [EventStarted], an [EventItem] for each item, and an
// [EventDone]. A turn whose process died is done as [Interrupted].
//
// It ends without an error when ctx does, or when the thread is archived.
func (s *Supervisor) Follow(ctx context.Context, ref Ref) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		following, stop := syncx.Until(ctx, s.open)
		defer stop()
		f := follower{s: s, ref: ref, yield: yield}
		switch err := f.run(following); {
		case err == nil, ctx.Err() != nil, errors.Is(err, errReaderLeft):
		case s.open.Err() != nil:
			yield(Event{}, errClosed())
		default:
			yield(Event{}, nativeError(err, f.ref.ThreadID))
		}
	}
}

// follower is one call of Follow.
type follower struct {
	s     *Supervisor
	ref   Ref
	yield func(Event, error) bool

	// dir and path are the home and the rollout, where they can be seen.
	dir, path string
	begun     bool
	// turn is the newest one that was shown, without its items, and items has
	// a fingerprint of each of those.
	turn  appserver.Turn
	items map[string]uint64
	done  bool
}

func (f *follower) run(ctx context.Context) error {
	t, err := f.s.locate(f.ref)
	if err == nil && t.home == nil {
		err = ErrIneligible.Errorf("a thread on a paired node cannot be followed from here; run `codexsup follow` on that machine")
	}
	if err == nil {
		t, err = f.s.complete(ctx, t)
	}
	if err != nil {
		return err
	}
	f.ref.ThreadID = t.thread

	var (
		writes fileWatch
		seen   trace
	)
	defer writes.close()
	for changed, failures := time.Now(), 0; ; {
		if t, err = f.s.locate(f.ref); err != nil {
			return err
		}
		if now := f.trace(); now != seen {
			seen, changed = now, time.Now()
		}
		if time.Since(changed) < followSettle || f.path == "" || failures > 0 {
			archived, err := f.read(ctx, t.home)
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
		writes.wait(ctx, f.path, min(time.Since(changed), followPoll))
	}
}

// fileWatch cuts a wait short when a file is written.
type fileWatch struct {
	path    string
	watcher *fsnotify.Watcher
}

// wait takes its full time where the file cannot be watched.
func (w *fileWatch) wait(ctx context.Context, path string, longest time.Duration) {
	if path != w.path {
		w.close()
		if w.watcher, _ = fsnotify.NewWatcher(); w.watcher != nil && w.watcher.Add(path) == nil {
			w.path = path
		}
	}
	if w.watcher == nil {
		_ = syncx.Sleep(ctx, longest)
		return
	}
	select {
	case <-w.watcher.Events:
	case <-w.watcher.Errors: //nolint:errcheck // lost notices are as good a reason to look
	case <-time.After(longest):
	case <-ctx.Done():
	}
}

func (w *fileWatch) close() {
	if w.watcher != nil {
		_ = w.watcher.Close()
	}
	*w = fileWatch{}
}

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
func (f *follower) read(ctx context.Context, h *home) (archived bool, err error) {
	lease, dir, err := h.readFiles(ctx)
	if err != nil {
		return false, err
	}
	defer lease.Release()
	id := f.ref.ThreadID
	thread, err := h.readUnarchived(ctx, lease.Conn, id)
	if archived = thread.Archived() && f.begun; err != nil && !archived {
		return false, err
	}
	if f.dir = dir; dir != "" {
		f.path = thread.Path
	}

	unheld := func() bool { return holder.Of(dir, id) == holder.State{Known: true} }
	abandoned := unheld()
	var turns []appserver.Turn
	for turn, err := range turnsBack(ctx, lease.Conn, id, 1) {
		if err != nil && archived {
			break
		} else if err != nil {
			return false, err
		}
		// After a revert the last turn that was shown is gone.
		if turn.StartedAt != 0 && turn.StartedAt < f.turn.StartedAt || len(turns) == nativePage {
			break
		}
		if turns = append(turns, turn); !f.begun || turn.ID == f.turn.ID {
			break
		}
	}
	if len(turns) == 0 && !f.begun && abandoned && lacksHistory(thread) {
		return false, errNoHistory(id)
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
func (f *follower) news(turn appserver.Turn, over bool) (events []Event) {
	if turn.ID != f.turn.ID {
		if f.turn.ID != "" && !f.done {
			events = append(events, Event{Type: EventDone, TurnID: f.turn.ID, Status: Interrupted})
		}
		f.turn, f.items, f.done = appserver.Turn{ID: turn.ID, StartedAt: turn.StartedAt}, map[string]uint64{}, false
		events = append(events, Event{Type: EventStarted, TurnID: turn.ID})
	}
	if f.done {
		return events
	}
	end := Event{Type: EventDone, TurnID: turn.ID, Status: Status(turn.Status)}
	for _, item := range turn.Items {
		if sum := xxh3.Hash(item.Raw); f.items[item.ID] != sum {
			f.items[item.ID] = sum
			events = append(events, Event{Type: EventItem, TurnID: turn.ID, Entry: new(Describe(item))})
		}
	}
	if f.done = over || !turn.Unfinished(); !f.done {
		return events
	}
	for _, item := range slices.Backward(turn.Items) {
		if item.Type == appserver.ItemAgentMessage {
			end.Text = Describe(item).Text
			break
		}
	}
	switch {
	case turn.Unfinished():
		end.Status = Interrupted
	case end.Status == Failed && turn.Error != nil:
		end.Error = ErrTurnFailed.Errorf("%s%s", turnFailed, scrub(turn.Error.Message, f.dir))
	}
	return append(events, end)
}
