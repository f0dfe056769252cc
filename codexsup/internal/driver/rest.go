package driver

import (
	"context"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

const (
	// releaseRetry is the pause after an idle thread could not be freed: because
	// its descendants work on, or because another process has the Chat's claim and
	// may be waiting for this very thread.
	releaseRetry = 5 * time.Second
	// attendRetry is the pause after a turn of Codex's own could not be taken up.
	attendRetry = 250 * time.Millisecond
)

// rest listens to a warm thread until an operation takes it, since a goal or a
// queued message has Codex begin turns at any time. After a turn it also sets
// the time at which the thread is let go.
func (s *Driver) rest(thread *loadedThread, used bool) {
	l := s.Loaded
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.threads[thread.place] != thread || thread.sender == nil {
		return
	}
	if used || thread.idle == nil {
		s.releaseWhenIdle(thread)
	}
	ctx, cancel := context.WithCancel(s.Life.Open)
	quiet, sender, chat := make(chan struct{}), thread.sender, thread.chat
	listening := s.Life.Spawn(func() {
		stirred := thread.awaitStir(ctx)
		close(quiet)
		for stirred && ctx.Err() == nil {
			sender.attend(chat, thread.place)
			_ = syncx.Sleep(ctx, attendRetry)
		}
	})
	if !listening {
		close(quiet)
	}
	thread.wake = func() {
		cancel()
		<-quiet
	}
}

func (t *loadedThread) awaitStir(ctx context.Context) bool {
	for !t.stirred {
		e, err := t.receive(ctx)
		if err != nil {
			return false
		}
		t.hold(e)
	}
	return true
}

// attend serves a turn of Codex's own with the rights of the last sender. Its
// requests wait, as nobody was there to promise an answer.
func (s *Driver) attend(chat string, place model.Place) {
	o, err := s.onChat(s.Life.Open, model.Attend, chat)
	if err != nil {
		_ = s.free(place) // the caller tries again for as long as the thread is loaded
		return
	}
	o.Req.Route.Host, o.Req.Thread = place.Host, place.Thread
	if _, err := o.Launch(api.Input{IdempotencyKey: "codex-" + records.RandomID(), Interactive: true}); err != nil {
		s.Life.Log.Debug("a turn that Codex began was not taken up", "chat", chat, "error", err)
	}
}

// releaseWhenIdle needs the table's lock.
func (s *Driver) releaseWhenIdle(thread *loadedThread) {
	thread.stopIdling()
	idle, used, chat := max(s.IdleRelease, pollInterval), time.Now(), thread.chat
	if thread.inPlace {
		idle = min(idle, inPlaceIdle)
	}
	var timer *time.Timer
	release := func() {
		next := releaseRetry
		if left := idle - time.Since(used); left > 0 && !s.wanted(chat, used) {
			next = min(left, wantedPoll)
		} else if !s.descendantWorks(thread) && s.free(thread.place) == nil {
			return
		}
		s.Loaded.mu.Lock()
		defer s.Loaded.mu.Unlock()
		if thread.idle == timer {
			timer.Reset(next)
		}
	}
	timer = time.AfterFunc(min(idle, wantedPoll), func() { s.Life.Spawn(release) })
	thread.idle, thread.used = timer, used
}

// inUse keeps a thread from being let go while its turn runs.
func (l *LoadedThreads) inUse(thread *loadedThread) {
	l.mu.Lock()
	defer l.mu.Unlock()
	thread.stopIdling()
}

func (t *loadedThread) stopIdling() {
	if t.idle != nil {
		t.idle.Stop()
		t.idle = nil
	}
}

// descendantWorks reports whether a release would cut a descendant short. One
// that waits for an answer does not count, since no turn is there to give it.
func (s *Driver) descendantWorks(thread *loadedThread) bool {
	descendants, err := thread.conn.Descendants(s.Life.Open, thread.place.Thread)
	return err == nil && slices.ContainsFunc(descendants, func(d appserver.Thread) bool {
		return d.Status.Type == appserver.StatusActive && len(d.Status.ActiveFlags) == 0
	})
}

func (s *Driver) free(place model.Place) error {
	return s.cleanUp(model.Request{Verb: model.Free, Route: model.Route{Host: place.Host}, Thread: place.Thread})
}

// cleanUp runs an operation that depends on neither the last caller nor their agent.
func (s *Driver) cleanUp(req model.Request) error {
	a, err := s.Homes.Current().Agent(api.MainAgent)
	if err != nil {
		return err
	}
	return s.asOwner().NewOperation(s.Life.Open, a, req).Run()
}

// makeRoom lets go of the thread that has been idle longest, if the home's Codex
// has no descriptors for one more.
func (o *operation) makeRoom() error {
	count, oldest := o.s.Loaded.census(o.home.HomeID)
	err := o.home.Admit(count)
	if err != nil && oldest != nil && !o.s.descendantWorks(oldest) && o.s.free(oldest.place) == nil {
		return o.home.Admit(count - 1)
	}
	return err
}

func (l *LoadedThreads) census(host string) (count int, oldest *loadedThread) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for place, thread := range l.threads {
		if place.Host != host {
			continue
		}
		if count++; thread.idle != nil && thread.wake != nil && (oldest == nil || thread.used.Before(oldest.used)) {
			oldest = thread
		}
	}
	return count, oldest
}
