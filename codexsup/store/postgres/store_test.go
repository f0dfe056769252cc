//go:build unix

package postgres_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/postgres"
	"github.com/codexsup/go-sdk/codexsup/store/storetest"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/pgtest"
	"github.com/codexsup/go-sdk/model"
)

func open(t *testing.T, url string) *postgres.Store {
	t.Helper()
	s, err := postgres.Open(t.Context(), url)
	expect.OK(t, err)
	t.Cleanup(func() { expect.OK(t, s.Close()) })
	return s
}

func add(tx store.Tx) error {
	if err := tx.PutChat(store.Chat{Chat: model.Chat{Key: "a"}}); err != nil {
		return err
	}
	_, err := tx.Append("a", store.Message{Text: "x"})
	return err
}

func count(t *testing.T, s store.Store) (n int) {
	t.Helper()
	expect.OK(t, s.View(t.Context(), func(r store.Reader) error {
		messages, err := r.Messages("a", 0)
		n = len(messages)
		return err
	}))
	return n
}

func newOwner(t *testing.T, s store.Store) string {
	t.Helper()
	owner, release, err := s.NewOwner()
	expect.OK(t, err)
	t.Cleanup(release)
	return owner
}

// link carries connections to the server, and can lose what is sent over them.
type link struct {
	silent atomic.Bool
	// cutAtCommit ends a connection in place of passing on the reply to a commit.
	cutAtCommit atomic.Bool
}

func newLink(t *testing.T, server *pgtest.Server, url string) (*link, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.OK(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	l := &link{}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if upstream, err := net.Dial("tcp", server.Address); err == nil {
				go l.carry(upstream, client)
				go l.carry(client, upstream)
			}
		}
	}()
	return l, strings.Replace(url, server.Address, listener.Addr().String(), 1)
}

func (l *link) carry(to io.WriteCloser, from io.Reader) {
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		for err != nil && l.silent.Load() {
			time.Sleep(10 * time.Millisecond)
		}
		switch {
		case l.silent.Load():
		case err != nil, bytes.Contains(buffer[:n], []byte("COMMIT\x00")) && l.cutAtCommit.Swap(false):
			_ = to.Close()
			return
		default:
			_, _ = to.Write(buffer[:n])
		}
	}
}

func TestOnARealServer(t *testing.T) {
	server := pgtest.Start(t)
	t.Run("Conformance", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store { return open(t, server.URL()) })
	})

	t.Run("StoresOpenedAtOnceShareTheTablesAndTakeTurns", func(t *testing.T) {
		url := server.URL()
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				s, err := postgres.Open(t.Context(), url)
				for i := 0; i < 70 && err == nil; i++ {
					err = s.Update(t.Context(), add)
				}
				if err != nil {
					t.Error(err)
				} else {
					_ = s.Close()
				}
			})
		}
		group.Wait()
		if n := count(t, open(t, url)); n != 280 {
			t.Errorf("got %d messages", n)
		}
	})

	t.Run("ANewerFormatIsRefused", func(t *testing.T) {
		url := server.URL()
		s := open(t, url)
		expect.OK(t, server.Exec(url, "UPDATE codexsup_state SET format = 1000"))
		_, err := postgres.Open(t.Context(), url)
		if !errors.Is(err, store.ErrNewer) || !errors.Is(s.Update(t.Context(), add), store.ErrNewer) {
			t.Errorf("got %v", err)
		}
	})

	t.Run("ACommitOfUnknownOutcomeEndsItsOwners", func(t *testing.T) {
		url := server.URL()
		link, through := newLink(t, server, url)
		s := open(t, through)
		owner := newOwner(t, s)
		link.cutAtCommit.Store(true)
		if s.Update(t.Context(), add) == nil || s.Alive(owner) || count(t, s) != 1 {
			t.Errorf("alive: %t; messages: %d", s.Alive(owner), count(t, s))
		}
	})

	t.Run("AWriterThatIsCutOffKnowsItBeforeAnotherTakesOver", func(t *testing.T) {
		url := server.URL()
		link, through := newLink(t, server, url)
		cut, other := open(t, through), open(t, url)
		owner := newOwner(t, cut)
		if !other.Alive(owner) {
			t.Fatal("the owner is not seen from elsewhere")
		}
		err := cut.Update(t.Context(), func(tx store.Tx) error {
			expect.OK(t, add(tx))
			link.silent.Store(true)
			expect.Eventually(t, "the owner is seen dead", func() bool { return !other.Alive(owner) })
			if cut.Alive(owner) {
				t.Error("the owner still takes itself for alive")
			}
			expect.OK(t, other.Update(t.Context(), add))
			link.silent.Store(false)
			return add(tx)
		})
		if err == nil || count(t, other) != 1 {
			t.Errorf("the writer got %v, and there are %d messages", err, count(t, other))
		}
	})

	t.Run("ACrashOfTheServerEndsOwnersAndLosesNoCommit", func(t *testing.T) {
		url := server.URL()
		s := open(t, url)
		owner := newOwner(t, s)
		woken, err := s.Watch(t.Context())
		expect.OK(t, err)
		<-woken
		expect.OK(t, s.Update(t.Context(), add))
		server.Crash()
		if s.Update(t.Context(), add) == nil {
			t.Error("a commit went through with no server")
		}
		server.Resume()
		if s.Alive(owner) || !s.Alive(newOwner(t, s)) {
			t.Error("the old owner lives, or a new one does not")
		}
		select {
		case <-woken:
		default:
		}
		expect.OK(t, open(t, url).Update(t.Context(), add))
		<-woken
		if n := count(t, s); n != 2 {
			t.Errorf("got %d messages", n)
		}
	})
}

func TestNoErrorHasThePassword(t *testing.T) {
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	expect.OK(t, errors.Join(err, closed.Close()))
	for _, url := range []string{"postgres://user:hunter2@" + closed.Addr().String() + "/db", "postgres://user:hunter2@127.0.0.1:port/db"} {
		if _, err := postgres.Open(t.Context(), url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}
