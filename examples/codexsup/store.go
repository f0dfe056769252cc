package main

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/postgres"
)

// sharedStore opens the store that store.url names, until the command ends. It
// is nil if there is none, and the store is the state folder's own.
func (a *app) sharedStore(ctx context.Context, cfg config.Config) (store.Store, error) {
	if a.shared == nil && cfg.StoreURL != "" {
		opened, err := postgres.Open(ctx, cfg.StoreURL)
		if err != nil {
			return nil, err
		}
		a.shared = opened
		a.atExit(opened.Close)
	}
	return a.shared, nil
}

// takeTheLead returns once no other serve uses the shared store, and ends the
// command if another may have taken over.
func (a *app) takeTheLead(ctx context.Context, cfg config.Config) error {
	shared, err := a.sharedStore(ctx, cfg)
	if shared == nil {
		return err
	}
	told := false
	leading, err := store.Lead(ctx, shared, serveRole, func(error) {
		if !told {
			a.hint("Another serve is using this store. This one stands by, and takes over when that ends.")
		}
		told = true
	})
	if err != nil {
		return err
	}
	context.AfterFunc(leading, func() {
		if errors.Is(context.Cause(leading), store.ErrLeadLost) {
			a.cancel(codexsup.ErrUnavailable.Errorf("the link to PostgreSQL was lost, so another serve may have taken over; start this one again"))
		}
	})
	return nil
}

// serveRole is held in a shared store by the one serve that listens.
const serveRole = "serve"
