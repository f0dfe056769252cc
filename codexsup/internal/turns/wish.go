package turns

import (
	"cmp"
	"context"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// Wish is a write that someone wants of the operation that runs a turn.
type Wish struct {
	News model.News
	// Reply performs an answer.
	Reply func(context.Context) error
	// Steer is the message for a turn that is in no record.
	Steer api.Input

	// settle, if set, learns the outcome before anyone who waits for it.
	settle func(error)
	done   chan struct{}
	err    error
}

// Finish gives the wish its outcome.
func (w *Wish) Finish(err error) {
	if w.settle != nil {
		w.settle(err)
	}
	w.err = err
	close(w.done)
}

type wishes struct {
	waiting []*Wish
	// stopping is set by the wish to stop, and cause is its reason.
	stopping bool
	cause    api.Cause
	// wake ends the wait that Listen began.
	wake context.CancelFunc
}

func (t *Live) wishLocked(w *Wish) *Wish {
	w.done = make(chan struct{})
	t.wishes.waiting = append(t.wishes.waiting, w)
	if t.wishes.wake != nil {
		t.wishes.wake()
	}
	return w
}

func (t *Live) wish(w *Wish) *Wish {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.wishLocked(w)
}

// await reports whether the wish was served before the turn ended, and how.
func (t *Live) await(ctx context.Context, w *Wish) (served bool, err error) {
	select {
	case <-w.done:
	case <-t.Ctx.Done():
	case <-ctx.Done():
		return false, api.AsError(ctx.Err())
	}
	select {
	case <-w.done:
		return true, w.err
	default:
		return false, nil
	}
}

// Listen returns the oldest wish, or else a context that ends with the next one or with the turn.
// Until the turn is announced, Codex would refuse all but answers.
func (t *Live) Listen(announced bool) (_ *Wish, ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := &t.wishes
	if i := slices.IndexFunc(all.waiting, func(w *Wish) bool { return announced || w.Reply != nil }); i >= 0 {
		w := all.waiting[i]
		all.waiting = slices.Delete(all.waiting, i, i+1)
		return w, nil
	}
	if all.wake != nil {
		all.wake()
	}
	ctx, all.wake = context.WithCancel(t.Ctx)
	return nil, ctx
}

// AskToStop has the turn interrupted, and does not wait for that. It returns nil
// if that has been asked already: Codex 0.154.0 never answers a second interrupt.
func (t *Live) AskToStop(cause api.Cause) *Wish {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.wishes.stopping {
		return nil
	}
	w := &Wish{News: model.Stopped}
	if cause == api.CauseShutdown {
		w.News = model.Closing
	}
	w.settle = func(err error) {
		if err != nil {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.wishes.stopping = false
			t.emitLocked(api.Event{Type: api.EventNotice, Text: "The turn could not be interrupted: " + api.AsError(err).Message})
		}
	}
	t.wishes.stopping, t.wishes.cause = true, cmp.Or(t.wishes.cause, cause)
	return t.wishLocked(w)
}

// PutOffStop says that the interrupt has to wait, so that it can be asked for again.
func (t *Live) PutOffStop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wishes.stopping = false
}

// Stop interrupts the turn for a caller, and reports whether it still ran.
func (t *Live) Stop(ctx context.Context) (bool, error) {
	if wish := t.AskToStop(api.CauseStopped); wish != nil {
		return t.await(ctx, wish)
	}
	return t.Ctx.Err() == nil, nil
}

// Cause is why the turn was asked to stop, if it was.
func (t *Live) Cause() api.Cause {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.wishes.cause
}

// Nudge has the turn's operation look in the Chat's outbox.
func (t *Live) Nudge() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.ContainsFunc(t.wishes.waiting, func(w *Wish) bool { return w.News == model.Steered }) {
		t.wishLocked(&Wish{News: model.Steered})
	}
}

// Steer adds a message to a turn that is in no record, and returns once Codex has it.
func (t *Live) Steer(ctx context.Context, in api.Input) error {
	served, err := t.await(ctx, t.wish(&Wish{News: model.Steered, Steer: in}))
	if !served && err == nil {
		return api.ErrIneligible.Errorf("the turn has ended")
	}
	return err
}

// Reply has the turn's operation send an answer that no person gave.
func (t *Live) Reply(reply func(context.Context) error) {
	t.wish(&Wish{News: model.Answered, Reply: reply})
}
