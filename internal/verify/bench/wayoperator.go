package main

import (
	"context"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/openclawtest"
)

// catalogParams are the parameters of OpenClaw's sessions.catalog methods.
type catalogParams struct {
	CatalogID    string            `json:"catalogId"`
	HostIDs      []string          `json:"hostIds,omitzero"`
	LimitPerHost int               `json:"limitPerHost,omitzero"`
	Search       string            `json:"search,omitzero"`
	Cursors      map[string]string `json:"cursors,omitzero"`
	HostID       string            `json:"hostId,omitzero"`
	ThreadID     string            `json:"threadId,omitzero"`
	Limit        int               `json:"limit,omitzero"`
	Confirm      bool              `json:"confirmNoOtherRunner,omitzero"`
}

// operate drives either Gateway with OpenClaw's own methods alone.
func (w *way) operate(ctx context.Context, url, token string) error {
	operator, err := openclawtest.Dial(ctx, url, token)
	if err != nil {
		return err
	}
	w.atClose(func() error { _ = operator.Close(); return nil }) // the server may have left first
	call := func(ctx context.Context, verb string, params catalogParams, result any) error {
		params.CatalogID = "codex"
		if params.ThreadID != "" {
			params.HostID = codexsup.LocalHost
		}
		return operator.Call(ctx, "sessions.catalog."+verb, params, result)
	}
	w.list = func(ctx context.Context, q query) (page, error) {
		params := catalogParams{HostIDs: []string{codexsup.LocalHost}, LimitPerHost: q.limit(), Search: q.search}
		if q.cursor != "" {
			params.Cursors = map[string]string{codexsup.LocalHost: q.cursor}
		}
		var result jsonx.Raw
		err := call(ctx, "list", params, &result)
		if err != nil {
			return page{}, err
		}
		return pageIn(result)
	}
	w.transcript = func(ctx context.Context, thread, _ string) (string, error) {
		var items jsonx.Raw
		err := call(ctx, "read", catalogParams{ThreadID: thread, Limit: 20}, &items)
		return string(items), err
	}
	w.adopt = func(ctx context.Context, thread string) (string, error) {
		var chat struct {
			Key string `json:"sessionKey"`
		}
		err := call(ctx, "continue", catalogParams{ThreadID: thread}, &chat)
		return chat.Key, err
	}
	w.archive = func(ctx context.Context, thread string) error {
		return call(ctx, "archive", catalogParams{ThreadID: thread, Confirm: true}, nil)
	}
	w.send, w.watch, w.stalls = operator.Turn, w.poll, w.countStalls
	w.another = func(ctx context.Context) (*way, error) {
		other := new(way)
		return other, other.operate(ctx, url, token)
	}
	return nil
}

const stallLength = 5 * time.Second

// countStalls finds where OpenClaw stands still until a SQLite timeout fires.
// That is a defect which it may mend, so a turn is timed without it.
func (w *way) countStalls(ctx context.Context) func() time.Duration {
	const every = 100 * time.Millisecond
	var (
		frozen   time.Duration
		watching sync.WaitGroup
	)
	running, stop := context.WithCancel(ctx)
	watching.Go(func() {
		for sleep(running, every) {
			began := time.Now()
			_, _ = w.list(ctx, query{}) // only the wait counts
			frozen += (time.Since(began) + 2*every).Truncate(stallLength)
		}
	})
	return func() time.Duration {
		stop()
		watching.Wait()
		return frozen
	}
}
