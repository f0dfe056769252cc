package controlui

import (
	"context"
	"maps"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
)

// waits reads the requests of turns that wait, for a page that does not show
// those turns' events.
type waits struct {
	tab   *tab
	turns map[turnRef]*waitingTurn
}

type waitingTurn struct {
	stop     context.CancelFunc
	requests []block
	problem  string
}

// fill gives each item its requests, and stops reading those of any other turn.
// Another client's turn is joined only once the address names it for review.
func (w *waits) fill(items []work) {
	wanted := map[turnRef]*waitingTurn{}
	for i := range items {
		item := &items[i]
		ref := item.turn()
		switch {
		case item.Joinable && !slices.Contains(w.tab.query["review"], item.ID()):
			query := maps.Clone(w.tab.query)
			query["review"] = []string{item.ID()}
			item.Review = "./" + w.tab.name + "?" + query.Encode()
		case item.Joinable || item.SessionKey != "":
			if wanted[ref] = w.turns[ref]; wanted[ref] == nil {
				wanted[ref] = w.read(ref, item.Cwd)
			}
			item.Requests, item.Problem = wanted[ref].requests, wanted[ref].problem
		}
	}
	for ref, turn := range w.turns {
		if wanted[ref] == nil {
			turn.stop()
		}
	}
	w.turns = wanted
}

func (w *waits) read(ref turnRef, cwd string) *waitingTurn {
	t := w.tab
	ctx, stop := context.WithCancel(t.ctx)
	waiting := &waitingTurn{stop: stop}
	t.readers.Go(func() {
		turn, err := t.turn(ctx, ref)
		if err != nil {
			t.update(func() { waiting.problem = t.explain(err) })
			return
		}
		// The events come from the turn's start, so they only say when to ask.
		ask := t.reader(ctx, func() {
			requests, err := turn.Requests(ctx)
			blocks := make([]block, len(requests))
			for i, request := range requests {
				blocks[i] = requestBlock(turnRef{ref.Chat, ref.Thread, turn.ID()}, request)
				blocks[i].ID, blocks[i].Cwd = blockID(turn.ID(), request.ID), cwd
			}
			t.update(func() { waiting.requests, waiting.problem = blocks, t.explain(err) })
		})
		ask()
		for event := range turn.Events(ctx) {
			if event.Type == codexsup.EventRequest || event.Type == codexsup.EventResolved {
				ask()
			}
		}
	})
	return waiting
}
