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
		ref.Turn = turn.ID()
		for event, err := range turn.Events(ctx) {
			if err != nil || event.Type == codexsup.EventRequest || event.Type == codexsup.EventResolved {
				t.update(func() {
					waiting.problem = t.explain(err)
					waiting.take(event, ref, cwd)
				})
			}
		}
	})
	return waiting
}

// take makes a new list, since a frame may hold the old one.
func (w *waitingTurn) take(event codexsup.Event, ref turnRef, cwd string) {
	w.requests = slices.DeleteFunc(slices.Clone(w.requests), func(b block) bool { return b.Request.ID == event.RequestID })
	if event.Request != nil {
		b := requestBlock(ref, *event.Request)
		b.ID, b.Cwd = blockID(ref.Turn, event.Request.ID), cwd
		w.requests = append(w.requests, b)
	}
}
