package driver

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/model"
)

// Launch runs an operation that has a turn, and returns when that has started.
func (o *operation) Launch(in api.Input) (api.Turn, error) {
	s, turn := o.s, turns.New(o.s.Life.Alive, o.Req.Key, in.IdempotencyKey)
	o.text, o.Req.Send, o.turn = in.Text, in.IdempotencyKey, turn
	turn.Verb, turn.Interactive = o.Req.Verb, in.Interactive
	if handler := o.Agent.Harness.OnRequest; handler != nil && o.Req.Verb == model.Send {
		chat := s.Describe(o.Chat)
		turn.Handler = func(ctx context.Context, r api.Request) (api.Answer, error) {
			return life.CallHost(ctx, s.Life, func() (api.Answer, error) { return handler(ctx, chat, r) })
		}
	}
	if o.Req.Verb == model.Ask {
		turn.Interactive = false
	}
	if o.Chat.Route.Remote() {
		turn.Scope = api.ScopeAdmin // an approval runs something on the node
	}

	unstarted := make(chan error, 1)
	spawned := s.Life.Spawn(func() {
		stop := context.AfterFunc(s.Life.Open, turn.Stop)
		defer stop()
		err := o.Run()
		if o.running != "" && o.Req.Verb == model.Send {
			s.releaseWhenIdle(o.place(o.running))
		}
		if o.ended == nil && !turn.HasStarted() {
			turn.Cancel()
			unstarted <- err
			return
		}
		o.begin()
		turn.Rebinding.Settle(turn)
		// The claim is gone by now, so whoever hears of the end can send again.
		turn.Finish(o.lastEvent(err))
		s.Turns.Retire(turn)
		turn.Helpers.Wait()
	})
	if !spawned {
		turn.Cancel()
		return nil, life.Closed()
	}
	select {
	case <-turn.Started:
		return turn.As(s.Caller), nil
	case err := <-unstarted:
		return nil, err
	}
}

// begin tells the sender that the turn runs, and frees it from their context.
func (o *operation) begin() {
	o.ctx = o.s.Life.Alive
	if !o.turn.HasStarted() {
		o.s.Turns.Add(o.turn)
		o.turn.Start()
	}
}

// lastEvent prefers what is known of the turn to the trouble met on the way.
func (o *operation) lastEvent(err error) api.Event {
	switch {
	case o.ended == nil && err == nil:
		return api.Event{Type: api.EventDone, Status: api.Interrupted}
	case o.ended == nil:
		return api.Event{Type: api.EventDone, Status: api.Failed, Error: api.AsError(err)}
	case errors.Is(err, api.ErrUncertain) && o.ended.Status == api.Interrupted && o.Chat.Route.Remote():
		// That a node says no more after it was told to stop is no failure.
	case err != nil && o.ended.Status != api.Completed:
		return api.Event{Type: api.EventDone, Status: api.Failed, Text: o.ended.Text, Error: api.AsError(err).While("the message was delivered, but its turn was cut short")}
	}
	return o.ended.Event()
}
