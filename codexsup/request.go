package codexsup

import (
	"context"
	"slices"
)

// openRequest is a request that waits for its first answer.
type openRequest struct {
	Request
	reply func(context.Context, Answer) error
	// settled ends the harness handler's context.
	settled context.CancelFunc
}

// offer puts a request before whoever can answer it. With nobody, it is
// declined where the turn's readers can see that.
func (t *liveTurn) offer(request Request, reply func(context.Context, Answer) error) {
	ctx, settled := context.WithCancel(t.ctx)
	t.mu.Lock()
	t.requests = append(t.requests, &openRequest{request, reply, settled})
	t.emitLocked(Event{Type: EventRequest, ThreadID: request.ThreadID, Request: &request})
	t.mu.Unlock()
	if t.handler == nil && t.interactive {
		return
	}
	t.helpers.Go(func() {
		if t.handler != nil {
			answer, err := t.handler(ctx, request)
			if err == nil {
				err = t.answer(request.ID, answer)
			}
			if err == nil || t.interactive || ctx.Err() != nil {
				return
			}
		}
		t.decline(request.ID)
	})
}

func (t *liveTurn) decline(id string) {
	t.emit(Event{Type: EventNotice, Text: "Nobody could answer a request for approval or input, so it was declined."})
	_ = t.answer(id, Answer{Decision: Decline}) // it is settled either way
}

// declineDescendants comes at the end of a turn. Codex drops the turn's own
// requests then, but a descendant would wait for its answer for ever.
func (t *liveTurn) declineDescendants() {
	for _, request := range t.waiting() {
		if request.ThreadID != "" {
			t.decline(request.ID)
		}
	}
}

func (t *liveTurn) answer(id string, answer Answer) error {
	if !slices.Contains([]Decision{Accept, AcceptForSession, Decline, Cancel}, answer.Decision) {
		return ErrInvalidArgument.Errorf("the decision %.40q is none of accept, acceptForSession, decline and cancel", answer.Decision)
	}
	if answer.Content != nil && !answer.Content.IsValid() {
		return ErrInvalidArgument.Errorf("the answer's content is not JSON")
	}
	t.mu.Lock()
	request := t.closeLocked(id, answer.Decision)
	t.mu.Unlock()
	if request == nil {
		return ErrNotFound.Errorf("no request %.80q is waiting; it may have been answered already", id)
	}
	// Not the answerer's context: the request is taken, so the reply must go.
	// Nor the turn's, which the reply itself may end before it is confirmed.
	return request.reply(context.WithoutCancel(t.ctx), answer)
}

// withdraw ends a request that was settled somewhere else.
func (t *liveTurn) withdraw(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closeLocked(id, "")
}

func (t *liveTurn) closeLocked(id string, decision Decision) *openRequest {
	i := slices.IndexFunc(t.requests, func(r *openRequest) bool { return r.ID == id })
	if i < 0 {
		return nil
	}
	request := t.requests[i]
	t.requests = slices.Delete(t.requests, i, i+1)
	request.settled()
	t.emitLocked(Event{Type: EventResolved, RequestID: id, Text: string(decision)})
	return request
}

func (t *liveTurn) waiting() []Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	requests := make([]Request, len(t.requests))
	for i, r := range t.requests {
		requests[i] = r.Request
	}
	return requests
}
