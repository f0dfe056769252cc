package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/verify/openclawtest"
)

const (
	ourGateway   = "codexsup"
	theirGateway = "OpenClaw"
	// targetThreads is the size of home for which the targets are set.
	targetThreads = 5000
)

func (o options) comparedThreads() int {
	if slices.Contains(o.threads, targetThreads) {
		return targetThreads
	}
	return o.threads[0]
}

// compare gives both Gateways the same client, Codex and home, one after the other.
func (s *speed) compare(ctx context.Context) error {
	dir := filepath.Join(s.scratch, "openclaw")
	oc, err := openclawtest.Install(ctx, s.openClawDir, dir)
	if err != nil {
		return err
	}
	s.openClaw = oc.Version + " on Codex " + codexVersion(ctx, oc.Codex, s.scratch)
	if err := bootOnce(ctx, oc, filepath.Join(dir, "empty")); err != nil {
		return err
	}
	ours := func(ctx context.Context, at site, w *way) error {
		served, err := w.serve(ctx, at)
		if err != nil {
			return err
		}
		w.shell = func(ctx context.Context) (page, error) { return at.sessions(ctx, query{}) }
		w.search = at.search
		return w.operate(ctx, served.URL, served.token)
	}
	theirs := func(ctx context.Context, at site, w *way) error {
		g, err := oc.StartGateway(ctx, at.home.Dir)
		if err != nil {
			return err
		}
		w.server = process(g.PID())
		w.atClose(g.Stop)
		w.shell = func(ctx context.Context) (page, error) {
			out, err := oc.CLI(ctx, "codex", "sessions", "--json")
			if err != nil {
				return page{}, err
			}
			return pageIn(out)
		}
		return w.operate(ctx, g.URL, g.Token)
	}
	recipe := codextest.VariedRecipe(s.seed, s.comparedThreads())
	recipe.Codex = oc.Codex
	for _, subject := range []subject{{title: ourGateway, open: ours}, {title: theirGateway, open: theirs, rescan: 30 * time.Second}} {
		s.runTrial(ctx, recipe, trial{subject: subject, threads: recipe.Threads(), budget: 30 * time.Second, sides: []*side{{}}})
	}
	return nil
}

// bootOnce keeps OpenClaw's one-time migrations out of its start.
func bootOnce(ctx context.Context, oc *openclawtest.OpenClaw, emptyHome string) error {
	if err := os.MkdirAll(emptyHome, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	g, err := oc.StartGateway(ctx, emptyHome)
	if err != nil {
		return err
	}
	return g.Stop()
}
