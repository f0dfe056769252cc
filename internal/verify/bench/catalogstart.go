package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// measureStart times the whole catalog from the rows that an earlier run has kept.
func (s *searchRun) measureStart(ctx context.Context, size int) error {
	const shareOfBare, largeHome, largeMs = 5, 50_000, 500
	recipe := codextest.VariedRecipe(s.seed, size)
	recipe.Root = s.cache
	home, err := codextest.CachedHome(ctx, recipe, notice)
	if err != nil {
		return err
	}
	defer home.Close()
	at := site{home: home, program: s.program, stateDir: filepath.Join(s.scratch, fmt.Sprint("catalog", size))}
	limit := float64(largeMs)
	if size < largeHome {
		bare, err := medianOf(min(s.repeat, 3), func() error {
			var w way
			err, rows := openBare(false)(ctx, at, &w), 0
			for p, more := (page{}), true; more && err == nil; more = p.next != "" {
				p, err = w.list(ctx, query{whole: true, cursor: p.next})
				rows += len(p.ids)
			}
			return errors.Join(expect(err, rows == size, "bare Codex listed %d threads", rows), w.close())
		})
		if err != nil {
			return err
		}
		s.note("Bare Codex's walk", "%s ms", number(bare))
		limit = bare / shareOfBare
	}
	embedded := func() error {
		sup, err := codexsup.Open(ctx, embedding(home, at.stateDir))
		if err != nil {
			return err
		}
		rows := 0
		for host, errList := range codexsup.All(ctx, sup, codexsup.Query{}) {
			rows, err = rows+len(host.Sessions), errors.Join(err, errList, host.Err())
		}
		return errors.Join(expect(err, rows == size, "%d threads were listed", rows), sup.Close())
	}
	if err := embedded(); err != nil {
		return err
	}
	took, err := medianOf(s.repeat, embedded)
	if s.hold("Go API, from Open to the end of Close", took, limit, "ms"); err != nil {
		return err
	}
	took, err = medianOf(s.repeat, func() error { _, err := at.run(ctx, nil, "sessions", "--all"); return err })
	s.hold("`sessions --all --json`", took, limit, "ms")
	return err
}
