package status

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/internal/filewatch"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/rollout"
)

// news gathers what other goroutines have heard.
type news struct {
	wake chan struct{}
	mu   sync.Mutex
	heard
}

type heard struct {
	daemon     []appserver.Thread
	daemonRead bool
	findings   *findings
	// written has the threads whose rollouts have changed.
	written map[string]bool
	// indexed means that Codex's database or locks have changed, and renamed that some name has.
	indexed, renamed bool
}

func (n *news) add(change func(*heard)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change(&n.heard)
	syncx.Wake(n.wake)
}

func (n *news) take() heard {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.heard
	n.heard = heard{written: map[string]bool{}}
	return h
}

func (t *tracker) absorb(ctx context.Context, h heard) {
	for _, described := range h.daemon {
		// The daemon does not hear of a name or a rollout that another process gives.
		thread := t.threads[described.ID]
		if told := described.Name + "\x00" + described.Path; thread == nil || thread.told != told {
			if thread = t.describe(described); thread == nil {
				continue
			}
			thread.told = told
		}
		thread.setStatus(described.Status, t.daemonRead)
		t.refresh(ctx, thread)
	}
	t.daemonRead = t.daemonRead || h.daemonRead
	if h.findings != nil {
		t.takeFindings(ctx, *h.findings)
	}
	for id := range h.written {
		if thread := t.threads[id]; thread != nil {
			t.refresh(ctx, thread)
		}
	}
	for id, thread := range t.threads {
		if h.renamed && thread.unread == nil && thread.standing().State != "" {
			t.asked[id] = true
		}
	}
	if t.err == nil && (h.indexed || len(t.asked) > 0) {
		t.wantSurvey(0)
	}
}

func (t *tracker) takeFindings(ctx context.Context, found findings) {
	t.surveying, t.surveyed, t.err = false, time.Now(), nil
	if found.err != nil {
		t.err, t.surveyDue = explain.Native(found.err, ""), time.Now().Add(surveyRetry)
		return
	}
	moved := found.dir != t.dir
	if t.dir = found.dir; moved {
		// A shared server names its folder only once it is reached.
		t.watchHome()
		for _, thread := range t.threads {
			t.refresh(ctx, thread)
		}
	}
	for _, described := range found.threads {
		if thread := t.describe(described); thread != nil && thread.watch == nil {
			t.refresh(ctx, thread)
		}
	}
	for _, id := range found.gone {
		if t.missing[id] = true; t.threads[id] != nil && !t.threads[id].inDaemon() {
			t.forget(id)
		}
	}
	t.prune()
	if found.again || t.blind() {
		t.wantSurvey(lockGrace)
	}
}

// prune forgets the threads that have no more to tell. A survey finds them again if they run.
func (t *tracker) prune() {
	parents := map[string]bool{}
	for _, thread := range t.threads {
		parents[thread.ParentThreadID] = true
	}
	maps.DeleteFunc(t.missing, func(id string, _ bool) bool { return !parents[id] })
	for id, thread := range t.threads {
		if work := thread.standing(); parents[id] || thread.inDaemon() || work.State != "" && !expired(work) {
			continue
		}
		if _, err := os.Lstat(lockFile(t.dir, id)); t.dir == "" || err != nil {
			t.forget(id)
		}
	}
}

// blind reports whether a first turn could go unnoticed, as when Codex keeps its database elsewhere.
func (t *tracker) blind() bool {
	if t.dir == "" {
		return false
	}
	databases, _ := fs.Glob(os.DirFS(t.dir), "state_*.sqlite")
	return t.files == nil || len(databases) == 0
}

// describe takes in all of a thread but its status. It returns nil for one that is of no interest.
func (t *tracker) describe(described appserver.Thread) *thread {
	if described.Ephemeral || described.Archived() {
		t.forget(described.ID)
		return nil
	}
	known := t.threads[described.ID]
	if known == nil {
		known = &thread{Thread: appserver.Thread{Status: appserver.Status{Type: appserver.StatusNotLoaded}}}
		t.threads[described.ID] = known
	}
	if known.Path != described.Path {
		known.watch.Stop()
		known.watch, known.progress, known.died = nil, rollout.Progress{}, false
	}
	described.Status, described.Preview = known.Status, ""
	known.Thread = described
	if parent := known.ParentThreadID; parent != "" && t.threads[parent] == nil && !t.missing[parent] {
		t.asked[parent] = true
	}
	return known
}

func (t *tracker) forget(id string) {
	if thread := t.threads[id]; thread != nil {
		thread.watch.Stop()
		delete(t.threads, id)
	}
}

// refresh reads a thread's files, and notes each state that it has passed through.
func (t *tracker) refresh(ctx context.Context, thread *thread) {
	if id := thread.ID; thread.watch == nil && t.dir != "" {
		thread.watch, _ = filewatch.Start(thread.Path, func(string) { t.news.add(func(h *heard) { h.written[id] = true }) })
	}
	note := func(work api.Work, shown bool) {
		if shown {
			t.steps = append(t.steps, work)
		}
	}
	ended := func(end api.Work) {
		if thread.ParentThreadID == "" {
			note(t.item(thread, withSpawned(end, t.families()[thread])))
		}
	}
	turn := thread.progress.TurnID
	thread.read(ctx, t.dir, ended)
	thread.nameWait()
	if errors.Is(thread.unread, rollout.ErrNotFound) && thread.watch != nil {
		// It was archived, reverted or deleted.
		thread.watch.Stop()
		thread.watch, t.asked[thread.ID] = nil, true
	}
	if thread.inDaemon() {
		thread.lock = holder.State{}
	} else if thread.unread != nil || thread.progress.Phase == rollout.Open && (turn != thread.progress.TurnID || !thread.lock.Held) {
		thread.lock = holder.Of(t.dir, thread.ID)
	}
	if written := thread.progress.Written; !thread.died && thread.orphaned(t.dir) {
		// The turn may have ended in good order just before its lock was seen.
		thread.read(ctx, t.dir, ended)
		thread.died = thread.progress.Phase == rollout.Open && thread.progress.Written.Equal(written)
	}
	// The item may show an older wait of the family.
	for _, wait := range thread.waits() {
		note(t.item(t.root(thread), wait))
	}
	note(t.work(t.root(thread), t.families()))
}
