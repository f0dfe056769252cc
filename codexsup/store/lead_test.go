package store_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/memstore"
)

// linked is one process's view of a store, whose latest owner can be lost.
type linked struct {
	store.Store
	lose func()
}

func (l *linked) NewOwner() (owner string, release func(), err error) {
	owner, l.lose, err = l.Store.NewOwner()
	return owner, l.lose, err
}

func TestOneLeadsUntilItsOwnerIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := memstore.New()
		first := &linked{Store: shared}
		leading, err := store.Lead(t.Context(), first, "serve", func(error) { t.Error("the first had to wait") })
		expect.OK(t, err)

		time.AfterFunc(time.Minute, first.lose)
		began, waits := time.Now(), 0
		next, err := store.Lead(t.Context(), shared, "serve", func(error) { waits++ })
		expect.OK(t, err)
		<-leading.Done()
		if waited := time.Since(began); waited < time.Minute || waited > 61*time.Second || waits != 1 {
			t.Errorf("the second led after %s and %d waits", waited, waits)
		}
		if !errors.Is(context.Cause(leading), store.ErrLeadLost) || next.Err() != nil {
			t.Errorf("the first ended with %v, and the second with %v", context.Cause(leading), next.Err())
		}
	})
}
