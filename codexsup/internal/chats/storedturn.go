package chats

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// storedTurn is a turn that is reached through the store: one that another
// process runs or ran until it died, or that of a message which still waits.
type storedTurn struct {
	s       *Service
	key, id string
}

func (t storedTurn) ID() string { return t.id }

// watch gives the turn's standing, and again whenever that may have changed. It
// settles a turn whose runner is gone.
func (t storedTurn) watch(ctx context.Context) iter.Seq2[standing, error] {
	return func(yield func(standing, error) bool) {
		ctx, stop := syncx.Until(ctx, t.s.Life.Open)
		defer stop()
		changed, err := t.s.Store.WatchChat(ctx, t.key)
		for err == nil {
			var now standing
			if now, err = t.look(ctx); err == nil {
				err = t.s.Caller.Require(api.ScopeRead)
			}
			if err != nil {
				break
			}
			if !yield(now, nil) {
				return
			}
			if !t.s.Store.Alive(now.chat.Claim.Owner) {
				err = t.s.sync(ctx, t.key)
			}
			select {
			case <-changed:
			case <-time.After(deathPoll):
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		yield(standing{}, api.AsError(err))
	}
}

func (t storedTurn) Events(ctx context.Context) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		tell := func(event api.Event) bool {
			event.TurnID = t.id
			return yield(event, nil)
		}
		if !tell(api.Event{Type: api.EventStarted}) {
			return
		}
		var (
			teller turns.Teller
			// heard is the turn whose own events have been passed on.
			heard string
			last  standing
		)
		for now, err := range t.watch(ctx) {
			if errors.Is(err, api.ErrNotFound) && last.within == t.id {
				// Later turns of Codex's own have taken this one's place in the record.
				now.done, err = &api.Event{Type: api.EventDone, Status: api.Failed, Error: errUnknownEnd()}, nil
			}
			if err != nil {
				yield(api.Event{}, err)
				return
			}
			if turn := t.here(now); turn != nil && heard != turn.ID {
				if heard = turn.ID; !t.relay(ctx, turn, tell, yield) {
					return
				}
				continue
			}
			var events []api.Event
			switch last = now; {
			case now.done != nil && (heard == "" || now.chat.Last == nil || heard != now.chat.Last.TurnID):
				events = append(teller.End(now.rows), t.richer(*now.done))
			case now.done != nil:
				events = []api.Event{*now.done}
			case heard != now.within:
				events = teller.Next(now.snapshot.Progress)
			}
			for _, event := range events {
				if !tell(event) || event.Type == api.EventDone {
					return
				}
			}
		}
	}
}

// richer gives the reason why a queued message of this process did not start.
func (t storedTurn) richer(done api.Event) api.Event {
	if turn := t.s.Turns.FindFinished(t.key, t.id); turn != nil && done.Error != nil {
		if _, err := turn.As(t.s.Caller).Wait(t.s.Life.Alive); err != nil {
			done.Error = api.AsError(err)
		}
	}
	return done
}

// here is the running turn, if it is this process's.
func (t storedTurn) here(now standing) *turns.Live {
	if now.within == "" {
		return nil
	}
	return t.s.Turns.FindRunning(t.key, now.within)
}

// relay passes on a turn of this process, and reports whether more is to come: a
// steer's fate is known only from the record.
func (t storedTurn) relay(ctx context.Context, turn *turns.Live, tell func(api.Event) bool, yield func(api.Event, error) bool) bool {
	for event, err := range turn.As(t.s.Caller).Events(ctx) {
		switch {
		case err != nil:
			yield(event, err)
			return false
		case event.Type == api.EventStarted, event.Type == api.EventDone && turn.ID != t.id:
		case !tell(event), event.Type == api.EventDone:
			return false
		}
	}
	return true
}

func (t storedTurn) Wait(ctx context.Context) (api.Result, error) { return api.Finish(t.Events(ctx)) }

func (t storedTurn) Requests(ctx context.Context) ([]api.Request, error) {
	now, err := t.look(ctx)
	if err = cmp.Or(t.s.Caller.Require(api.ScopeRead), err); err != nil {
		return nil, err
	}
	if turn := t.here(now); turn != nil {
		return turn.Waiting(), nil
	}
	if !t.s.Store.Alive(now.chat.Claim.Owner) {
		return []api.Request{}, nil
	}
	return append([]api.Request{}, now.snapshot.Requests...), nil
}

func (t storedTurn) Answer(ctx context.Context, requestID string, answer api.Answer) error {
	now, err := t.look(ctx)
	scope := api.ScopeWrite
	if now.chat.Route.Remote() {
		scope = api.ScopeAdmin // an approval runs something on the node
	}
	if err = cmp.Or(t.s.Caller.Require(scope), err); err != nil {
		return err
	}
	if turn := t.here(now); turn != nil {
		return turn.Answer(ctx, requestID, answer)
	}
	if !slices.ContainsFunc(now.snapshot.Requests, func(r api.Request) bool { return r.ID == requestID }) {
		return turns.NoRequest(requestID)
	}
	served, err := t.post(ctx, turns.Letter{Turn: now.within, Request: requestID, Answer: answer})
	if err == nil && !served {
		return api.ErrUncertain.Errorf("the turn ended before its process confirmed the answer; the Chat's history shows what was done")
	}
	return err
}

func (t storedTurn) Interrupt(ctx context.Context) error {
	_, err := t.stop(ctx)
	return err
}

// stop reports whether there was a turn to interrupt.
func (t storedTurn) stop(ctx context.Context) (bool, error) {
	now, err := t.look(ctx)
	switch err = cmp.Or(t.s.Caller.Require(api.ScopeWrite), err); {
	case err != nil || now.done != nil:
		return false, err
	case now.within == "":
		return false, api.ErrIneligible.Errorf("the message waits for its turn; stop the Chat, which also takes back what is queued").Then(api.StepStop, t.key)
	}
	if turn := t.here(now); turn != nil {
		return turn.Stop(ctx)
	}
	return t.post(ctx, turns.Letter{Turn: now.within})
}

// letterGrace is how long after its turn's end a letter may still be marked as served.
const letterGrace = time.Second

// post leaves a letter for the turn's runner, and waits until that has served it
// or is done with the turn.
func (t storedTurn) post(ctx context.Context, letter turns.Letter) (served bool, err error) {
	id := records.RandomID()
	ctx, stop := syncx.Until(ctx, t.s.Life.Open)
	defer stop()
	changed, err := t.s.Store.WatchChat(ctx, t.key)
	if err == nil {
		err = t.s.Store.Write(ctx, func(tx store.Tx) error { return turns.Letters.Put(tx, t.key, id, letter) })
	}
	// An answer can be a secret, and one that was given up on must not be served later.
	defer t.s.noteKey(t.key, func(tx store.Tx) error { return turns.Letters.Remove(tx, t.key, id) })
	for deadline := (time.Time{}); err == nil; {
		var chat store.Chat
		var reply turns.Letter
		err = t.s.Store.Read(ctx, func(r store.Reader) (err error) {
			if chat, err = records.ChatIn(r, t.key); err == nil {
				reply, _, err = turns.Letters.Get(r, t.key, id)
			}
			return err
		})
		switch {
		case reply.Served && reply.Error != nil:
			return true, reply.Error
		case reply.Served:
			return true, nil
		case chat.Running() == letter.Turn && t.s.Store.Alive(chat.Claim.Owner):
		case deadline.IsZero():
			deadline = time.Now().Add(letterGrace)
		case time.Now().After(deadline):
			return false, err
		}
		select {
		case <-changed:
		case <-time.After(deathPoll):
		case <-ctx.Done():
			err = api.AsError(ctx.Err())
		}
	}
	return false, err
}
