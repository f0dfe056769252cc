package faults

import (
	"context"
	"os"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store/postgres"
	"github.com/codexsup/go-sdk/internal/verify/pgtest"
)

// storeVariable gives a worker its world's database.
const storeVariable = "CODEXSUP_VERIFY_STORE"

// database is a new one if CODEXSUP_TEST_STORE is postgres, and else "" for SQLite.
func database(t *testing.T) string {
	if os.Getenv("CODEXSUP_TEST_STORE") != "postgres" {
		return ""
	}
	return pgtest.Start(t).URL()
}

// openOn opens a Supervisor whose store is that database, unless opts has one.
// The connections last as long as the process.
func openOn(ctx context.Context, url string, opts codexsup.Options) (*codexsup.Supervisor, error) {
	if url != "" && opts.Store == nil {
		shared, err := postgres.Open(ctx, url)
		if err != nil {
			return nil, err
		}
		opts.Store = shared
	}
	return codexsup.Open(ctx, opts)
}
