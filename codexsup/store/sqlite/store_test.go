package sqlite_test

import (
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
