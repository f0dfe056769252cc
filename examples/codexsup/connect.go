package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// connect starts the deadline and returns the service that the command acts on.
func (a *app) connect(ctx context.Context, _ codexsup.Scope) (codexsup.Service, error) {
	a.deadline.start()
	return a.open(ctx, codexsup.Options{})
}

// open opens a Supervisor in this process, until the command ends.
func (a *app) open(ctx context.Context, opts codexsup.Options) (*codexsup.Supervisor, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	opts.Settings, opts.OnStarting = cfg.Settings, a.showStarting()
	sup, err := codexsup.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	a.atExit(sup.Close)
	return sup, nil
}

func (a *app) showStarting() func(time.Duration) {
	const (
		text = "Waiting for Codex to start (%s). Its first index of a large home can take minutes."
		// A log gets a line only now and then.
		logEvery = 10 * time.Second
	)
	var logged atomic.Int64
	return func(waited time.Duration) {
		a.deadline.progress()
		waited = waited.Round(time.Second)
		if step := int64(waited / logEvery); !a.Status(text, waited) && logged.Swap(step) < step {
			a.hint(text, waited)
		}
	}
}
