package turns

import (
	"context"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// openRequest is a request that waits for its first answer.
type openRequest struct {
	api.Request
	reply func(context.Context, api.Answer) error
	// settled ends the harness handler's context.
	settled context.CancelFunc
}

// Offer puts a request before whoever can answer it. With nobody, it is
// declined where the turn's readers can see that.
func (t *Live) Offer(request api.Request, reply func(context.Context, api.Answer) error) {
	ctx, settled := context.WithCancel(t.Ctx)
	t.mu.Lock()
	t.requests = append(t.requests, &openRequest{request, reply, settled})
	t.emitLocked(api.Event{Type: api.EventRequest, ThreadID: request.ThreadID, Request: &request})
	t.mu.Unlock()
	if t.Handler == nil && t.Interactive {
		return
	}
	t.Helpers.Go(func() {
		if t.Handler != nil {
			answer, err := t.Handler(ctx, request)
			if err == nil {
				err = t.answer(request.ID, answer)
			}
			if err == nil || t.Interactive || ctx.Err() != nil {
				return
			}
		}
		t.decline(request.ID)
	})
}

func (t *Live) decline(id string) {
	t.Emit(api.Event{Type: api.EventNotice, Text: "Nobody could answer a request for approval or input, so it was declined."})
	_ = t.answer(id, api.Answer{Decision: api.Decline}) // it is settled either way
}

// DeclineDescendants comes at the end of a turn. Codex drops the turn's own
// requests then, but a descendant would wait for its answer for ever.
func (t *Live) DeclineDescendants() {
	for _, request := range t.Waiting() {
		if request.ThreadID != "" {
			t.decline(request.ID)
		}
	}
}

func (t *Live) answer(id string, answer api.Answer) error {
	if !slices.Contains([]api.Decision{api.Accept, api.AcceptForSession, api.Decline, api.Cancel}, answer.Decision) {
		return api.ErrInvalidArgument.Errorf("the decision %.40q is none of accept, acceptForSession, decline and cancel", answer.Decision)
	}
	if answer.Content != nil && !answer.Content.IsValid() {
		return api.ErrInvalidArgument.Errorf("the answer's content is not JSON")
	}
	t.mu.Lock()
	request := t.closeLocked(id, answer.Decision)
	t.mu.Unlock()
	if request == nil {
		return api.ErrNotFound.Errorf("no request %.80q is waiting; it may have been answered already", id)
	}
	// Not the answerer's context: the request is taken, so the reply must go.
	// Nor the turn's, which the reply itself may end before it is confirmed.
	return request.reply(context.WithoutCancel(t.Ctx), answer)
}

// Withdraw ends a request that was settled somewhere else.
func (t *Live) Withdraw(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closeLocked(id, "")
}

func (t *Live) closeLocked(id string, decision api.Decision) *openRequest {
	i := slices.IndexFunc(t.requests, func(r *openRequest) bool { return r.ID == id })
	if i < 0 {
		return nil
	}
	request := t.requests[i]
	t.requests = slices.Delete(t.requests, i, i+1)
	request.settled()
	t.emitLocked(api.Event{Type: api.EventResolved, RequestID: id, Text: string(decision)})
	return request
}

func (t *Live) Waiting() []api.Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	requests := make([]api.Request, len(t.requests))
	for i, r := range t.requests {
		requests[i] = r.Request
	}
	return requests
}
