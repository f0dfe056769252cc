package memstore_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/storetest"
	"github.com/codexsup/go-sdk/internal/verify/memstore"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return memstore.New() })
}

func TestAWaitingWriterLetsSimulatedTimePass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := memstore.New()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		err := s.Update(t.Context(), func(store.Tx) error {
			return s.Update(ctx, func(store.Tx) error { return nil })
		})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v, want the deadline", err)
		}
	})
}
