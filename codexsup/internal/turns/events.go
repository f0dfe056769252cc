package turns

import (
	"context"
	"iter"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
)

const (
	// maxEventBytes bounds the events that a turn keeps for its readers, with
	// eventCost for each beside its text.
	maxEventBytes = 32 << 20
	eventCost     = 256
)

// eventLog is a turn's newest events, which readers follow at their own pace.
type eventLog struct {
	events []api.Event
	// dropped is how many came before them, and bytes their size.
	dropped, bytes int
	// grown is closed by the next event. It is nil while no reader waits.
	grown chan struct{}
}

func sizeOf(e api.Event) int {
	size := eventCost + len(e.Text)
	if e.Entry != nil {
		size += len(e.Entry.Text) + len(e.Entry.Diff) + len(e.Entry.Input)
	}
	return size
}

// add refuses an event that comes after the last.
func (l *eventLog) add(event api.Event) bool {
	if len(l.events) > 0 && l.last().Type == api.EventDone {
		return false
	}
	if l.bytes > maxEventBytes {
		// Half goes at a time, into a new slice, since readers hold the old one.
		old := 0
		for ; l.bytes > maxEventBytes/2 && old < len(l.events)-1; old++ {
			l.bytes -= sizeOf(l.events[old])
		}
		if old > 0 {
			l.events, l.dropped = slices.Clone(l.events[old:]), l.dropped+old
		}
	}
	l.events, l.bytes = append(l.events, event), l.bytes+sizeOf(event)
	if l.grown != nil {
		close(l.grown)
		l.grown = nil
	}
	return true
}

func (l *eventLog) last() api.Event { return l.events[len(l.events)-1] }

// since returns the events from number next on, and the number after them. With
// none, it returns a channel that is closed by the next one.
func (t *Live) since(next int) ([]api.Event, int, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	l := &t.log
	fresh := slices.Clip(l.events[max(next-l.dropped, 0):])
	if next < l.dropped {
		fresh = append(t.standIns(next == 0, fresh), fresh...)
	}
	if len(fresh) == 0 && l.grown == nil {
		l.grown = make(chan struct{})
	}
	return fresh, l.dropped + len(l.events), l.grown
}

// standIns replace the events that a reader has missed. No request is lost among them.
func (t *Live) standIns(first bool, kept []api.Event) (events []api.Event) {
	if first {
		events = append(events, api.Event{Type: api.EventStarted, TurnID: t.ID})
	}
	events = append(events, api.Event{Type: api.EventNotice, TurnID: t.ID, Text: "The turn is too long to show all of its events; the history will have its messages."})
	for _, r := range t.requests {
		if !slices.ContainsFunc(kept, func(e api.Event) bool { return e.Request != nil && e.Request.ID == r.ID }) {
			events = append(events, api.Event{Type: api.EventRequest, TurnID: t.ID, ThreadID: r.ThreadID, Request: &r.Request})
		}
	}
	return events
}

func (t *Live) follow(ctx context.Context) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		for next := 0; ; {
			fresh, after, grown := t.since(next)
			for _, event := range fresh {
				if !yield(event, nil) || event.Type == api.EventDone {
					return
				}
			}
			if next = after; len(fresh) > 0 {
				continue
			}
			select {
			case <-grown:
			case <-ctx.Done():
				yield(api.Event{}, api.AsError(ctx.Err()))
				return
			}
		}
	}
}
