package main

import (
	"cmp"
	"context"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupThreads, 80, "unarchive", "Bring archived threads back to the catalog.", &unarchiveCommand{})
}

// unarchiveCommand has no picker and no --last, which know only the catalog.
type unarchiveCommand struct {
	Threads []string `arg:"" name:"thread" help:"Ids, whole or as archive showed them."`
	Place   place    `embed:""`
}

// Run tries every thread, so that one that is back already does not hold up the rest.
func (c *unarchiveCommand) Run(ctx context.Context, a *app) (failure error) {
	for _, id := range c.Threads {
		target := oneTarget{Target: id, Place: c.Place}
		service, ref, err := target.thread(ctx, a, codexsup.ScopeWrite)
		if service == nil {
			return err
		}
		a.place = nil // other hosts show no archived threads to look among
		if err == nil {
			err = service.Unarchive(ctx, ref)
		}
		if err == nil && !a.JSON {
			a.Out.Printf("Codex thread %s is in the catalog again.\n", console.Line(a.threadID(ref.ThreadID)))
		} else if failure != nil && err != nil {
			a.showError(a.Err, asError(err))
		}
		if failure = cmp.Or(failure, err); ctx.Err() != nil {
			break
		}
	}
	if failure != nil {
		return failure
	}
	return a.print(okResult{true}, func() {})
}
