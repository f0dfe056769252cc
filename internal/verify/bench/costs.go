package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
	"github.com/codexsup/go-sdk/model"
)

const longThread = 5000

// cost is what one use of a feature asks of Codex and of the disk.
type cost struct {
	calls   []string
	commits int
}

// countingStore counts the transactions that write, since only they are synced.
type countingStore struct {
	store.Store
	commits atomic.Int64
}

func (s *countingStore) Update(ctx context.Context, change func(store.Tx) error) error {
	var tx notingTx
	err := s.Store.Update(ctx, func(inner store.Tx) error {
		tx.Tx = inner
		return change(&tx)
	})
	if err == nil && tx.wrote {
		s.commits.Add(1)
	}
	return err
}

type notingTx struct {
	store.Tx
	wrote bool
}

func (t *notingTx) PutChat(chat store.Chat) error {
	t.wrote = true
	return t.Tx.PutChat(chat)
}

func (t *notingTx) PutHold(place model.Place, claim model.Claim) error {
	t.wrote = true
	return t.Tx.PutHold(place, claim)
}

func (t *notingTx) Replace(key string, m store.Message) error {
	t.wrote = true
	return t.Tx.Replace(key, m)
}

// proxyOwner stands in for the test that a [codextest.Proxy] expects.
type proxyOwner struct{ *way }

func (proxyOwner) Helper()                           {}
func (proxyOwner) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (proxyOwner) Logf(format string, args ...any)   { log.Printf(format, args...) }
func (o proxyOwner) Cleanup(do func())               { o.atClose(func() error { do(); return nil }) }

// measureCosts takes what does not depend on the size of a home.
func (s *speed) measureCosts(ctx context.Context) error {
	threads := codextest.Varied(s.seed, 3)
	long := &threads[2]
	for len(long.Turns) < longThread {
		long.Turns = append(long.Turns, long.Turns[0])
	}
	home, err := freshHome(ctx, filepath.Join(s.scratch, "costs"), threads)
	if err != nil {
		return err
	}
	defer home.Close()
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	return errors.Join(s.countCosts(ctx, home, threads), s.timeLongContinue(ctx, home, long.ID), s.timeCommit(ctx))
}

// countCosts uses each feature once, behind a proxy and with no index, whose
// refreshes would count too.
func (s *speed) countCosts(ctx context.Context, home *codextest.Home, threads []codextest.Thread) (err error) {
	w, options := new(way), embedding(home, filepath.Join(s.scratch, "counted"))
	defer func() { err = errors.Join(err, w.close()) }()
	db, err := sqlite.Open(ctx, options.StateDir)
	if err != nil {
		return err
	}
	w.atClose(db.Close)
	counted, proxy := &countingStore{Store: db}, home.NewProxy(proxyOwner{w}, "-c", "thread_unload_delay_secs=0")
	options.Resident, options.Store = false, counted
	options.AppServer = func(o *appserver.Options) { o.Connect = proxy.Connect }
	if err := w.embed(ctx, options); err != nil {
		return err
	}
	var key, before string
	for _, use := range []struct {
		feature feature
		do      func() error
	}{
		{transcript, func() error { return errorOf(w.transcript(ctx, threads[0].ID, "")) }},
		{continuing, func() (err error) { key, err = w.adopt(ctx, threads[0].ID); return err }},
		{continuingLong, func() error { return errorOf(w.adopt(ctx, threads[2].ID)) }},
		{firstTurn, func() error { return errorOf(w.send(ctx, key, "One.")) }},
		{laterTurn, func() error { return errorOf(w.send(ctx, key, "Two.")) }},
		{"finding a message", func() (err error) { before, err = w.lastMessage(ctx, key); return err }},
		{forking, func() error { return errorOf(w.fork(ctx, key, before)) }},
		{sideQuestion, func() error { return errorOf(w.ask(ctx, key, "Three?")) }},
		{archiving, func() error { return w.archive(ctx, threads[1].ID) }},
	} {
		earlier := len(proxy.Calls())
		if err := use.do(); err != nil {
			return fmt.Errorf("%s: %w", use.feature, err)
		}
		spent := cost{commits: int(counted.commits.Swap(0))}
		for _, call := range proxy.Calls()[earlier:] {
			if call.Method != "initialize" {
				spent.calls = append(spent.calls, call.Method)
			}
		}
		s.costs[use.feature] = spent
	}
	return nil
}

func errorOf(_ string, err error) error { return err }

func (s *speed) timeLongContinue(ctx context.Context, home *codextest.Home, thread string) error {
	opts := embedding(home, filepath.Join(s.scratch, "long"))
	opts.Resident = false // its indexing would be timed too
	sup, err := codexsup.Open(ctx, opts)
	if err != nil {
		return err
	}
	defer sup.Close()
	var native way
	defer native.close()
	if err := openBare(false)(ctx, site{home: home}, &native); err != nil {
		return err
	}
	for range s.repeat {
		began := time.Now()
		chat, err := sup.Continue(ctx, codexsup.Ref{ThreadID: thread})
		if err != nil {
			return err
		}
		s.add(series{feature: continuingLong}, milliseconds(time.Since(began)))
		if err := sup.Abandon(ctx, chat.Key); err != nil {
			return err
		}
		took, err := timed(ctx, func(ctx context.Context) error { return errorOf(native.adopt(ctx, thread)) })
		if err != nil {
			return err
		}
		s.add(series{feature: continuingLong, role: bareCodex}, milliseconds(took))
	}
	return nil
}

func (s *speed) timeCommit(ctx context.Context) error {
	db, err := sqlite.Open(ctx, filepath.Join(s.scratch, "commits"))
	if err != nil {
		return err
	}
	defer db.Close()
	var chat store.Chat
	for chat.Key = "counter"; chat.UpdatedAt < int64(5*s.repeat); chat.UpdatedAt++ {
		sleep(ctx, rest) // as before every timed call; commits in a tight loop are quicker than a turn's
		took, err := timed(ctx, func(ctx context.Context) error {
			return db.Update(ctx, func(tx store.Tx) error { return tx.PutChat(chat) })
		})
		if err != nil {
			return err
		}
		s.add(series{feature: committing}, milliseconds(took))
	}
	return nil
}
