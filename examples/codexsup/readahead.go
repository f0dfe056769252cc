package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

// readEvent is an event, or why there are no more.
type readEvent struct {
	codexsup.Event
	err error
	// open is set for a request, and ends when that is settled or the turn ends.
	open context.Context
}

// readAhead reads on while a person thinks, to learn that another client has answered.
func readAhead(ctx context.Context, turn codexsup.Turn) <-chan readEvent {
	const mostAhead = 1024
	events := make(chan readEvent, mostAhead)
	pass := func(next readEvent) bool {
		select {
		case events <- next:
			return next.err == nil && next.Type != codexsup.EventDone
		case <-ctx.Done():
			return false
		}
	}
	go func() {
		running, ended := context.WithCancel(ctx)
		defer ended()
		settled := map[string]context.CancelFunc{}
		for event, err := range turn.Events(ctx) {
			next := readEvent{Event: event, err: err}
			if event.Type == codexsup.EventRequest && event.Request != nil {
				next.open, settled[event.Request.ID] = context.WithCancel(running)
			} else if settle := settled[event.RequestID]; settle != nil && event.Type == codexsup.EventResolved {
				settle()
			}
			if !pass(next) {
				return
			}
		}
		pass(readEvent{err: codexsup.ErrUnavailable.Errorf("the turn's events stopped before its end; the Chat's history shows how far it got").Then(codexsup.StepHistory, "")})
	}()
	return events
}
