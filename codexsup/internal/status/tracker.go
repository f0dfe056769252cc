package status

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/daemon"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/filewatch"
	"github.com/codexsup/go-sdk/internal/holder"
)

const (
	// surveyRest is the least time between two surveys, however much Codex writes.
	surveyRest = 250 * time.Millisecond
	// pulse paces the looks at what sends no notice: the death of a process
	// that runs a turn, and files that cannot be watched.
	pulse = 2 * time.Second
	// surveyRetry is the pause after a survey has failed.
	surveyRetry = 15 * time.Second
)

// report is how one host's threads stand.
type report struct {
	items []api.Work
	// steps are the states that items have passed through since the report before.
	steps []api.Work
	err   *api.Error
}

// tracker follows the threads of one home. Only its own goroutine uses it, apart from news.
type tracker struct {
	home    *homes.Home
	publish func(report)
	news    news

	// dir is the home's folder, and empty if that is on another machine.
	dir     string
	files   *filewatch.Watch
	locks   *filewatch.Watch
	threads map[string]*thread
	steps   []api.Work
	err     *api.Error

	// asked are the threads for the next survey to read, and missing those that it did not find.
	asked, missing map[string]bool
	surveyDue      time.Time // zero if none is wanted
	surveyed       time.Time // when the last one ended; zero before the first has
	surveying      bool
	daemonRead     bool
	reported       bool
}

// track publishes a home's report once it is whole, and again as it changes, until ctx ends.
func track(ctx context.Context, home *homes.Home, withDaemon bool, publish func(report)) {
	t := &tracker{
		home: home, publish: publish, news: news{wake: make(chan struct{}, 1)}, threads: map[string]*thread{},
		asked: map[string]bool{}, missing: map[string]bool{}, surveyDue: time.Now(), daemonRead: !withDaemon,
	}
	t.news.take()
	defer t.unwatch()
	var helpers sync.WaitGroup
	defer helpers.Wait()
	if !home.Shared() {
		t.dir = home.Dir
	}
	if withDaemon {
		helpers.Go(func() {
			daemon.Of(home.Options).Watch(ctx,
				func(thread appserver.Thread) { t.news.add(func(h *heard) { h.daemon = append(h.daemon, thread) }) },
				func() { t.news.add(func(h *heard) { h.daemonRead = true }) })
		})
	}
	surveyor, pulsed := &survey{home: home}, time.Now()
	for ctx.Err() == nil {
		t.watchHome()
		t.absorb(ctx, t.news.take())
		if time.Since(pulsed) >= pulse {
			pulsed = time.Now()
			t.takePulse(ctx)
		}
		if due := t.nextSurvey(); !due.IsZero() && !due.After(time.Now()) {
			asked, known := t.asked, map[string]bool{}
			for id := range t.threads {
				known[id] = true
			}
			t.asked, t.surveyDue, t.surveying = map[string]bool{}, time.Time{}, true
			helpers.Go(func() {
				found := surveyor.look(ctx, asked, known)
				t.news.add(func(h *heard) { h.findings = &found })
			})
		}
		next := earliest(t.nextSurvey(), t.report())
		if t.needsPulse() {
			next = earliest(next, pulsed.Add(pulse))
		}
		select {
		case <-t.news.wake:
		case <-alarm(next):
		case <-ctx.Done():
		}
	}
}

// earliest passes over a zero time.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// alarm never goes off for a zero time.
func alarm(at time.Time) <-chan time.Time {
	if at.IsZero() {
		return nil
	}
	return time.After(time.Until(at))
}

func (t *tracker) wantSurvey(after time.Duration) {
	t.surveyDue = earliest(t.surveyDue, time.Now().Add(after))
}

// nextSurvey is zero if none is to start. The first waits for the daemon, whose threads it can then pass over.
func (t *tracker) nextSurvey() time.Time {
	rested := t.surveyed.Add(surveyRest)
	switch {
	case t.surveying, !t.daemonRead, t.surveyDue.IsZero():
		return time.Time{}
	case t.surveyDue.Before(rested):
		return rested
	}
	return t.surveyDue
}

// watchHome starts the watches that are missing, as their folders come to exist.
func (t *tracker) watchHome() {
	if t.dir != "" && t.files == nil {
		t.files, _ = filewatch.Start(t.dir, func(name string) {
			database := strings.HasPrefix(name, "state_") && !strings.HasSuffix(name, "-shm")
			renamed := name == "session_index.jsonl"
			if database || renamed || name == holder.Folder || name == "" {
				t.news.add(func(h *heard) { h.indexed, h.renamed = true, h.renamed || renamed })
			}
		})
	}
	if t.dir != "" && t.locks == nil {
		t.locks, _ = filewatch.Start(filepath.Join(t.dir, holder.Folder), func(string) {
			t.news.add(func(h *heard) { h.indexed = true })
		})
	}
}

func (t *tracker) unwatch() {
	t.files.Stop()
	t.locks.Stop()
	for _, thread := range t.threads {
		thread.watch.Stop()
	}
}

// report publishes the items, and returns when the next of them will expire.
func (t *tracker) report() (next time.Time) {
	r, families := report{err: t.err}, t.families()
	if t.reported {
		r.steps = t.steps
	}
	t.steps = nil
	// The first report waits for the parents of the spawned threads too.
	if t.reported = t.reported || !t.surveyed.IsZero() && (t.err != nil || !t.surveying && len(t.asked) == 0); !t.reported {
		return next
	}
	for _, thread := range t.threads {
		if thread.ParentThreadID != "" {
			continue
		}
		if work, shown := t.work(thread, families); shown {
			r.items, next = append(r.items, work), earliest(next, expiry(work))
		}
	}
	t.publish(r)
	return next
}
