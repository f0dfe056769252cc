package turns

import (
	"context"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// openRequest is a request that waits for its first answer.
type openRequest struct {
	api.Request
	reply func(context.Context, api.Answer) error
	// taken is the decision that is on its way to Codex.
	taken api.Decision
	// settled ends the harness handler's context.
	settled context.CancelFunc
}

// Offer puts a request before whoever can answer it. With nobody, it is
// declined where the turn's readers can see that.
func (t *Live) Offer(request api.Request, reply func(context.Context, api.Answer) error) {
	ctx, settled := context.WithCancel(t.Ctx)
	t.mu.Lock()
	t.requests = append(t.requests, &openRequest{Request: request, reply: reply, settled: settled})
	t.emitLocked(api.Event{Type: api.EventRequest, ThreadID: request.ThreadID, Request: &request})
	t.mu.Unlock()
	switch {
	case t.Handler != nil:
		t.Helpers.Go(func() {
			answer, err := t.Handler(ctx, request)
			if err == nil {
				err = t.Answer(t.Ctx, request.ID, answer)
			}
			if err != nil && !t.Interactive && ctx.Err() == nil {
				t.decline(request.ID)
			}
		})
	case !t.Interactive:
		t.decline(request.ID)
	}
}

func (t *Live) decline(id string) {
	t.Notice("Nobody could answer a request for approval or input, so it was declined.")
	_, _ = t.take(id, api.Answer{Decision: api.Decline}) // it is settled either way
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

// NoRequest is the error for an answer that comes too late.
func NoRequest(id string) *api.Error {
	return api.ErrNotFound.Errorf("no request %.80q is waiting; it may have been answered already", id)
}

// Answer settles a request, and returns once Codex has been told. The first
// answer wins. One that could not be sent leaves the request open.
func (t *Live) Answer(ctx context.Context, id string, answer api.Answer) error {
	wish, err := t.take(id, answer)
	if err != nil {
		return err
	}
	served, err := t.await(ctx, wish)
	if !served && err == nil {
		return NoRequest(id)
	}
	return err
}

// CheckAnswer refuses what can answer no request.
func CheckAnswer(answer api.Answer) error {
	if !slices.Contains([]api.Decision{api.Accept, api.AcceptForSession, api.Decline, api.Cancel}, answer.Decision) {
		return api.ErrInvalidArgument.Errorf("the decision %.40q is none of accept, acceptForSession, decline and cancel", answer.Decision)
	}
	if answer.Content != nil && !answer.Content.IsValid() {
		return api.ErrInvalidArgument.Errorf("the answer's content is not JSON")
	}
	return nil
}

// CheckOffered refuses an answer that the request does not take.
func CheckOffered(request api.Request, answer api.Answer) error {
	if accepts := answer.Decision == api.Accept || answer.Decision == api.AcceptForSession; accepts && !request.Offers(api.Accept) {
		return api.ErrInvalidArgument.Errorf("this request cannot be shown whole, so it can only be declined or cancelled")
	}
	return nil
}

func (t *Live) take(id string, answer api.Answer) (*Wish, error) {
	if err := CheckAnswer(answer); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.requests, func(r *openRequest) bool { return r.ID == id && r.taken == "" })
	if i < 0 {
		return nil, NoRequest(id)
	}
	request := t.requests[i]
	if err := CheckOffered(request.Request, answer); err != nil {
		return nil, err
	}
	request.taken = answer.Decision
	news := model.Answered
	if answer.Decision == api.Cancel && request.ThreadID == "" {
		news = model.Cancelled
	}
	return t.wishLocked(&Wish{
		News:   news,
		Reply:  func(ctx context.Context) error { return request.reply(ctx, answer) },
		settle: func(err error) { t.answered(request, answer, err) },
	}), nil
}

func (t *Live) answered(request *openRequest, answer api.Answer, err error) {
	t.mu.Lock()
	if err != nil {
		request.taken = ""
	} else {
		t.closeLocked(request.ID)
	}
	if err == nil && answer.Decision == api.Cancel && t.wishes.cause == "" {
		t.wishes.cause = api.CauseStopped
	}
	t.mu.Unlock()
	if err == nil && NeedsInterrupt(request.Request, answer) {
		t.AskToStop(api.CauseStopped)
	}
}

// Withdraw ends a request that was settled somewhere else.
func (t *Live) Withdraw(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closeLocked(id)
}

func (t *Live) closeLocked(id string) {
	i := slices.IndexFunc(t.requests, func(r *openRequest) bool { return r.ID == id })
	if i < 0 {
		return
	}
	request := t.requests[i]
	t.requests = slices.Delete(t.requests, i, i+1)
	request.settled()
	t.emitLocked(api.Event{Type: api.EventResolved, RequestID: id, Text: string(request.taken)})
}

// Waiting lists the requests that are not settled yet.
func (t *Live) Waiting() []api.Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	requests := make([]api.Request, len(t.requests))
	for i, r := range t.requests {
		requests[i] = r.Request
	}
	return requests
}
