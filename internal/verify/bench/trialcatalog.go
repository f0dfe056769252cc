package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

const listClients = 16

var errLongWalk = errors.New("paging takes too long")

// longestWalk is when paging through a catalog is given up, and shown as such.
func (o options) longestWalk() time.Duration { return min(8*o.budget, patience*5/6) }

// timeStarts starts each side on an empty state folder, and leaves it running.
func (t *trial) timeStarts(ctx context.Context) error {
	starts := (t.repeat + 1) / 2
	if t.subject.rescan > 0 {
		starts = 1 // it keeps its index, so a second start is no cold one
	}
	err := t.upTo(starts, func(round int) error {
		// The other side goes first, so that a single round leaves ours running.
		return t.inTurn(ctx, round+1, func(s *side) error {
			// A catalog that is filling its index would slow the other side.
			if err := t.closeSides(); err != nil {
				return err
			}
			return t.timeStart(ctx, s)
		})
	})
	if err != nil {
		return err
	}
	for _, s := range t.sides {
		if s.closers != nil && !t.subject.oneShot {
			continue
		}
		at, err := t.site(s)
		if err != nil {
			return err
		}
		open := t.subject.open
		if s.role == bareCodex {
			open = openBare(t.subject.oneShot)
		}
		if err := errors.Join(s.close(), open(ctx, at, &s.way)); err != nil {
			return err
		}
	}
	return nil
}

// awaitIndex searches, which ends only once the index is whole. Where there is none, it has Codex started.
func (t *trial) awaitIndex(ctx context.Context) error {
	return t.eachProgram(1, func(s *side) error {
		if t.subject.unindexed {
			return t.checkPage(s.list(ctx, query{}))
		}
		return t.eventually(ctx, func(ctx context.Context) error { return t.findTitle(ctx, s, "warming up") })
	})
}

func (t *trial) timeStart(ctx context.Context, s *side) error {
	at, err := t.site(s)
	if err != nil {
		return err
	}
	open := t.subject.open
	if s.role == bareCodex {
		open = openBare(false)
	}
	began := time.Now()
	if _, err := timed(ctx, func(ctx context.Context) error { return open(ctx, at, &s.way) }); err != nil {
		return err
	}
	err = t.eventually(ctx, func(ctx context.Context) error {
		p, err := s.list(ctx, query{scan: t.subject.oneShot})
		if t.subject.rescan > 0 {
			return expect(err, len(p.ids) > 0, "the page stays empty")
		}
		return t.checkPage(p, err)
	})
	if err != nil {
		return err
	}
	t.record(s, firstPage, milliseconds(time.Since(began)))
	if t.subject.oneShot && s.role != bareCodex {
		began = time.Now() // the next command gains nothing from that one
	}
	err = t.eventually(ctx, func(ctx context.Context) error {
		ids, err := t.walk(ctx, s, "")
		return expect(err, len(ids) == len(t.threads), "the catalog has %d of %d threads", len(ids), len(t.threads))
	})
	if errors.Is(err, errLongWalk) {
		t.record(s, wholeCatalog, math.Inf(1))
		return nil
	}
	if err == nil {
		t.record(s, wholeCatalog, milliseconds(time.Since(began)))
	}
	return err
}

// eventually lets only a catalog that lags try again.
func (t *trial) eventually(ctx context.Context, try func(context.Context) error) error {
	if t.subject.rescan > 0 {
		return until(ctx, 100*time.Millisecond, try)
	}
	_, err := timed(ctx, try)
	return err
}

func (t *trial) walk(ctx context.Context, s *side, search string) (map[string]bool, error) {
	ids, began := map[string]bool{}, time.Now()
	for q := (query{search: search, whole: true}); ; {
		p, err := s.list(ctx, q)
		for _, id := range p.ids {
			ids[id] = true
		}
		if q.cursor = p.next; err != nil || q.cursor == "" {
			return ids, err
		}
		if time.Since(began) > t.longestWalk() {
			return ids, errLongWalk
		}
	}
}

func (t *trial) checkPage(p page, err error) error {
	if err == nil && (len(p.ids) != pageSize || !slices.Contains(p.ids, t.threads[len(t.threads)-1].ID)) {
		return fmt.Errorf("the first page has %d rows, or lacks the newest thread", len(p.ids))
	}
	return err
}

func (t *trial) timePage(ctx context.Context) error {
	return t.eachProgram(t.quickRepeat(), func(s *side) error {
		return t.time(ctx, s, warmPage, func(ctx context.Context) error { return t.checkPage(s.list(ctx, query{})) })
	})
}

// quickRepeat is for calls that take little time and leave no trace.
func (t *trial) quickRepeat() int {
	if t.subject.oneShot {
		return t.repeat
	} else if t.subject.unindexed {
		return 3 * t.repeat
	}
	return t.repeat * t.repeat
}

func (t *trial) findTitle(ctx context.Context, s *side, text string, want ...string) error {
	ids, err := t.walk(ctx, s, text)
	return expect(err, slices.Equal(slices.Collect(maps.Keys(ids)), want), "%q finds %d threads, not %q", text, len(ids), want)
}

// titled is a thread whose title no other has within it. A title ends with its
// number, and past the first tenth none begins another.
func (t *trial) titled() codextest.Thread {
	older := t.threads[len(t.threads)/10:]
	return older[slices.IndexFunc(older, func(thread codextest.Thread) bool { return thread.Name != "" })]
}

func (t *trial) timeTitleSearch(ctx context.Context) error {
	old, asked := t.titled(), 0
	return t.eachProgram(t.quickRepeat(), func(s *side) error {
		asked++
		err := t.time(ctx, s, searchMiss, func(ctx context.Context) error { return t.findTitle(ctx, s, fmt.Sprint("no such title ", asked)) })
		if err != nil || t.subject.searchesPrompts {
			return err
		}
		return t.time(ctx, s, searchHit, func(ctx context.Context) error { return t.findTitle(ctx, s, old.Name, old.ID) })
	})
}

func (t *trial) measureListRate(ctx context.Context) error {
	if t.subject.oneShot {
		return nil
	}
	const rounds = 2
	return t.eachProgram(rounds, func(s *side) error { return t.countLists(ctx, s, t.window()/rounds) })
}

func (t *trial) countLists(ctx context.Context, s *side, window time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var (
		done  atomic.Int64
		began time.Time
		work  []func() error
	)
	for range listClients {
		client := &s.way
		if client.another != nil {
			var err error
			if client, err = client.another(ctx); err != nil {
				return err
			}
			defer client.close()
		}
		work = append(work, func() error {
			for more := true; more; more = time.Since(began) < window {
				if err := t.checkPage(client.list(ctx, query{})); err != nil {
					return err
				}
				done.Add(1)
			}
			return nil
		})
	}
	began = time.Now()
	if err := together(work); err != nil {
		return err
	}
	t.record(s, listRate, float64(done.Load())/time.Since(began).Seconds())
	return nil
}

func (t *trial) timeShell(ctx context.Context) error {
	if t.ours().shell == nil {
		return nil
	}
	return t.upTo(t.repeat, func(int) error {
		return t.time(ctx, t.ours(), fromShell, func(ctx context.Context) error { return t.checkPage(t.ours().shell(ctx)) })
	})
}

func (t *trial) timeCommandStart(ctx context.Context) error {
	if !t.subject.oneShot {
		return nil
	}
	return t.eachProgram(t.repeat*t.repeat, func(s *side) error {
		return t.time(ctx, s, commandStart, func(ctx context.Context) error {
			number, err := s.version(ctx)
			return expect(err, number != "", "there is no version")
		})
	})
}

func (t *trial) timeShowing(ctx context.Context) error {
	return t.eachProgram(1, func(s *side) error { return t.watchNewThreads(ctx, s) })
}

// watchNewThreads counts from Codex's reply to a new thread's first turn/start.
// The threads are spread evenly over the cycle of a catalog that rescans.
func (t *trial) watchNewThreads(ctx context.Context, s *side) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	other, err := appserver.Dial(ctx, t.home.Options())
	if err != nil {
		return err
	}
	defer other.Close()
	next, err := s.watch(ctx)
	if err != nil {
		return err
	}
	type made struct {
		id string
		at time.Time
	}
	threads := make(chan made, t.repeat)
	produce := func() error {
		defer close(threads)
		for range t.repeat {
			sleep(ctx, max(6*rest, t.subject.rescan/time.Duration(t.repeat)))
			id, err := codextest.NewThread(ctx, other)
			if err == nil {
				_, err = other.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: id, Text: "Made elsewhere."})
			}
			if err != nil {
				return err
			}
			threads <- made{id, time.Now()}
		}
		return nil
	}
	consume := func() error {
		seen := ""
		for thread := range threads {
			for !strings.Contains(seen, thread.id) {
				text, err := next()
				if err != nil {
					return err
				}
				seen += text
			}
			t.record(s, showing, milliseconds(time.Since(thread.at)))
		}
		return nil
	}
	produced := make(chan error, 1)
	go func() { produced <- produce() }()
	return errors.Join(consume(), <-produced)
}
