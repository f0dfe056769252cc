package threadfile

import (
	"context"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

// Rescue reads what is left of a thread, however damaged or large. The files
// stay open, and are read under ctx, until the Thread is closed.
func Rescue(ctx context.Context, file rollout.File) (_ *Thread, err error) {
	lineage, err := rollout.OpenLineage(ctx, file)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			lineage.Close()
		}
	}()
	undone, err := findRollbacks(ctx, lineage, true)
	if err != nil {
		return nil, err
	}
	t := &Thread{Closer: lineage, rescue: true}
	t.walk = func(ctx context.Context, visit visitor) (notes, error) {
		pass := reading{repair: true}
		if lineage.Broken {
			pass.lost("missing_history", "%v, so its turns are missing", ErrMissingHistory)
		}
		if err := pass.walk(ctx, lineage, undone, visit); err != nil {
			return notes{}, err
		}
		t.Facts = pass.settle(ctx, file)
		t.tidy()
		return pass.notes, nil
	}
	if err := t.survey(ctx); err != nil {
		return nil, err
	}
	return t, nil
}

// sealed reports whether an item is a summary that only its provider can read.
func sealed(itemType string) bool {
	return itemType == "compaction" || itemType == "compaction_summary" || itemType == "context_compaction"
}

// unseal removes what a provider may reject. A rollout need not show that it
// has, so reasoning always goes. The other items lose their ids, by which a
// provider would look for the reasoning that came with them.
func (s *staging) unseal(itemType string, item jsonx.Raw) jsonx.Raw {
	switch {
	case itemType == "reasoning":
		s.reasoning++
		return nil
	case sealed(itemType) && s.plan.rejected:
		return nil
	case s.plan.reasons && !sealed(itemType):
		return without(item, "id")
	}
	return item
}
