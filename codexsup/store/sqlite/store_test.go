package sqlite_test

import (
	"errors"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
	"github.com/codexsup/go-sdk/codexsup/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, t.TempDir()) })
}

func open(t testing.TB, dir string) *sqlite.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), dir)
	ok(t, err)
	t.Cleanup(func() { ok(t, s.Close()) })
	return s
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

// increment counts in one Chat's record, and adds a message to match.
func increment(text string) func(store.Tx) error {
	return func(tx store.Tx) error {
		c, err := tx.Chat("counter")
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		c.Key = "counter"
		c.UpdatedAt++
		if err := tx.PutChat(c); err != nil {
			return err
		}
		_, err = tx.Append(c.Key, store.Message{Text: text})
		return err
	}
}

// holds checks that the store is sound and has that many whole increments.
func holds(t *testing.T, s *sqlite.Store, want int) {
	t.Helper()
	ok(t, s.Check(t.Context()))
	ok(t, s.View(t.Context(), func(r store.Reader) error {
		c, chatErr := r.Chat("counter")
		messages, err := r.Messages("counter", 0)
		if c.UpdatedAt != int64(want) || len(messages) != want {
			t.Errorf("got the count %d and %d messages, want %d", c.UpdatedAt, len(messages), want)
		}
		return errors.Join(chatErr, err)
	}))
}

func TestAClosedStoreRefuses(t *testing.T) {
	s := open(t, t.TempDir())
	ok(t, s.Close())
	if s.Update(t.Context(), increment("x")) == nil {
		t.Error("a closed store took an Update")
	}
}
