package catalog

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/holder"
)

const (
	// tick paces the look for what sends no notice, such as a killed holder or
	// a file that was copied in. On a watched home it asks Codex nothing.
	tick = time.Second
	// gather lets the write that woke us become visible.
	gather = 5 * time.Millisecond
	// rest is the least time between two passes, which bounds what another
	// process's running turn can cost us.
	rest = 100 * time.Millisecond

	firstPause, longestPause = 250 * time.Millisecond, 30 * time.Second
)

// echoes are the pauses after which a pass is repeated. A notice comes when a
// write begins, and on a busy disk the commit can be long after that.
var echoes = [...]time.Duration{rest, time.Second}

// feed keeps an index up to date over one connection. Only its goroutine adds
// rows, so an older reply never undoes a newer one.
type feed struct {
	ix    *Index
	home  Home
	conn  *appserver.Conn
	dir   string
	hints *hints
	locks holder.Snapshot
	// survey lets the very first page have the rollouts that were copied in.
	survey *survey

	// since is when the latest look at the most recently updated rows began.
	since time.Time
	walk  *walk
	// walks counts the finished ones, and nextWalk is due if it is not zero.
	walks    int
	nextWalk time.Time
	// lastPages is how many pages the latest finished walk had.
	lastPages int

	// walked is when the latest finished walk began, in this run or an earlier one.
	walked       time.Time
	programmatic map[string]bool
	// unkept is true while the rows differ from those on disk, and keepNow when they are fit to replace them.
	unkept, keepNow bool
}

func (ix *Index) keepFed(ctx context.Context, home Home, log *slog.Logger) {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		f := feed{ix: ix, home: home}
		err := f.serve(ctx, log)
		if ctx.Err() != nil {
			return
		}
		log.Warn("the catalog's index has lost touch with Codex", "cause", err)
		ix.stand(func(s *standing) { s.err = err })
		if f.walks > 0 {
			pause = firstPause
		}
		select {
		case <-time.After(pause):
		case <-ix.retry:
		case <-ctx.Done():
			return
		}
	}
}

// serve returns only with the error that ended it.
func (f *feed) serve(ctx context.Context, log *slog.Logger) error {
	// The survey has only the time that Codex takes to start.
	starting, started := context.WithCancel(ctx)
	var (
		earlier   *inheritance
		preparing sync.WaitGroup
	)
	preparing.Go(func() {
		if len(f.ids()) == 0 {
			earlier = inherit(f.home)
		}
		if earlier == nil {
			f.survey = beginSurvey(starting, f.home.Dir, nil)()
		}
	})
	lease, dir, err := f.home.Connect(ctx)
	started()
	preparing.Wait()
	if err != nil {
		return err
	}
	defer lease.Release()
	f.conn, f.dir, f.hints = lease.Conn, dir, listen(lease.Conn, dir, func(id string) bool { return f.ix.row(id) != nil }, log)
	defer f.hints.close()
	defer f.endWalk()
	f.since, f.nextWalk = time.Now(), time.Now()
	f.relock()
	if earlier != nil && earlier.codex == f.conn.Info().Version {
		if err = f.resume(ctx, earlier); err != nil {
			f.startOver()
		}
	}

	ticker, due := time.NewTicker(tick), time.NewTimer(tick)
	defer ticker.Stop()
	due.Stop()
	always := make(chan struct{})
	close(always)
	var (
		last     time.Time // of the latest pass
		woken    bool
		repeated news
		echo     int
	)
	for err == nil {
		if f.keepNow {
			f.keep(log)
		}
		var walking <-chan struct{}
		if f.walk != nil || !f.nextWalk.IsZero() && !time.Now().Before(f.nextWalk) {
			walking = always
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-f.conn.Done():
			return f.conn.Err()
		case <-walking:
			err = f.step(ctx)
		case <-ticker.C:
			err = f.pass(ctx, f.hints.poll())
		case <-f.hints.wake:
			if !woken {
				due.Reset(max(gather, rest-time.Since(last)))
			}
			woken = true
		case <-due.C:
			fresh := f.hints.take()
			repeated.add(fresh)
			err, last = f.pass(ctx, repeated), time.Now()
			if echo++; woken {
				repeated, echo, woken = fresh, 0, false
			}
			repeated.everything = false
			if echo < len(echoes) {
				due.Reset(echoes[echo])
			} else {
				repeated = news{}
			}
		}
	}
	return err
}

// pass checks hints against Codex.
func (f *feed) pass(ctx context.Context, n news) error {
	if n.everything {
		f.nextWalk = time.Now()
	}
	f.relock()
	if n.database {
		if err := f.head(ctx); err != nil {
			return err
		}
	}
	return f.confirm(ctx, n)
}

// relock brings every row's writer lock up to date.
func (f *feed) relock() {
	was := f.locks
	f.locks = holder.All(f.dir)
	f.ix.mu.Lock()
	defer f.ix.mu.Unlock()
	update := func(id string) {
		if row := f.ix.byID[id]; row != nil && row.Lock != f.locks.Of(id) {
			next := *row
			next.Lock = f.locks.Of(id)
			f.ix.set(id, &next)
		}
	}
	if was.Of("") != f.locks.Of("") {
		for id := range f.ix.byID {
			update(id)
		}
	}
	for _, snapshot := range []holder.Snapshot{was, f.locks} {
		for id := range snapshot.Taken {
			update(id)
		}
	}
}

// asking marks the start of native calls, whose replies are newer than every
// Forget so far. A walk's pages need not be.
func (f *feed) asking() {
	f.ix.mu.Lock()
	defer f.ix.mu.Unlock()
	if f.walk != nil {
		maps.Copy(f.walk.overtaken, f.ix.forgotten)
	}
	clear(f.ix.forgotten)
}

func (f *feed) set(id string, row *Row) (changed bool) {
	f.ix.mu.Lock()
	defer f.ix.mu.Unlock()
	changed = f.ix.set(id, row)
	f.unkept = f.unkept || changed
	return changed
}

// listed takes a thread from one of Codex's lists.
func (f *feed) listed(thread appserver.Thread) (changed bool) {
	if f.walk != nil {
		f.walk.seen[thread.ID] = true
	}
	return f.set(thread.ID, NewRow(thread, f.locks.Of(thread.ID)))
}
