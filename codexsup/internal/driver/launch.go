package driver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// errNoTurn is the end of an operation that found no turn to serve.
var errNoTurn = errors.New("no turn was running")

// Launch runs an operation that has a turn, and returns when that has started.
// The messages that are queued meanwhile follow it under the same claim.
func (o *operation) Launch(in api.Input) (api.Turn, error) {
	s := o.s
	owner, release, err := s.newOwner()
	if err != nil {
		return nil, err
	}
	o.prepareTurn(in)
	turn, unstarted := o.run.Live, make(chan error, 1)
	spawned := s.Life.Spawn(func() {
		var tools sync.WaitGroup
		defer tools.Wait()
		if o.Req.Verb == model.Send {
			defer s.Turns.Sends.Begin()()
		}
		for next := o; next != nil; {
			this := next
			err := this.serve(owner)
			if next = this.successor(); next == nil {
				// Whoever hears of the end can then send again.
				release()
			}
			if this == o && !this.run.started() && this.run.ended == nil {
				turn.Cancel()
				unstarted <- cmp.Or(err, errNoTurn)
			} else {
				this.finishTurn(err)
			}
			tools.Go(this.run.Helpers.Wait)
		}
	})
	if !spawned {
		release()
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

func (o *operation) prepareTurn(in api.Input) {
	s, turn := o.s, turns.New(o.s.Life.Alive, o.Req.Key, in.IdempotencyKey)
	o.Input, o.Req.Send, o.run = in, in.IdempotencyKey, &run{Live: turn}
	turn.Verb, turn.Thread, turn.Interactive = o.Req.Verb, o.Req.Thread, in.Interactive && o.Req.Verb != model.Ask
	if handler := o.Agent.Harness.OnRequest; handler != nil && o.usesHarness() {
		chat := s.Describe(o.Chat)
		turn.Handler = func(ctx context.Context, r api.Request) (api.Answer, error) {
			return life.CallHost(ctx, s.Life, func() (api.Answer, error) { return handler(ctx, chat, r) })
		}
	}
	if o.Chat.Route.Remote() {
		turn.Scope = api.ScopeAdmin // an approval runs something on the node
	}
}

// usesHarness reports whether the turn has the host's tools and request handler.
func (o *operation) usesHarness() bool {
	return o.Req.Verb == model.Send || o.Req.Verb == model.Attend || o.Req.Verb == model.Adopt
}

// serve runs the operation, and then any change of thread that its tools asked for.
func (o *operation) serve(owner string) error {
	stop := context.AfterFunc(o.s.Life.Open, func() { o.run.AskToStop(api.CauseShutdown) })
	defer stop()
	err := o.runAs(owner)
	if fork, asked := o.run.Reserved(); asked {
		if err := o.s.attach(owner, o.Req.Key, fork); err != nil {
			o.run.Notice("This Chat stays on its thread: " + api.AsError(err).Message)
		}
	}
	return err
}

// successor prepares the Send of the queued message that the claim has passed to.
// If that cannot be done, the message shows as undelivered once the claim is gone.
func (o *operation) successor() *operation {
	s, key, waiting := o.s, o.Req.Key, o.Verdict.Next
	if waiting.Send == "" {
		if o.run.started() {
			s.Turns.ForgetSenders(key)
		}
		return nil
	}
	next, err := s.as(s.Turns.Sender(key, waiting)).OnChat(s.Life.Open, api.ScopeWrite, model.Send, key)
	var in api.Input
	if err == nil {
		err = s.Store.Read(s.Life.Open, func(r store.Reader) (err error) {
			in, err = records.InputOf(r, key, waiting.Send)
			return err
		})
	}
	if err != nil {
		s.Life.Log.Warn("a queued message was not sent", "chat", key, "error", err)
		return nil
	}
	in.Interactive = slices.ContainsFunc(next.Chat.Outbox, func(m store.Outgoing) bool { return m.Send == waiting.Send && m.Interactive })
	next.prepareTurn(in)
	return next
}

// begin tells the sender that the turn runs, and frees it from their context.
func (o *operation) begin() {
	if !o.run.started() {
		o.s.Turns.Add(o.run.Live)
		o.run.Start()
		if o.Req.Verb == model.Attend {
			o.stopIfUngranted()
		}
	}
}

func (o *operation) finishTurn(err error) {
	o.begin()
	o.s.Turns.Finish(o.run.Live, o.lastEvent(err))
}

// lastEvent prefers what is known of the turn to the trouble met on the way.
func (o *operation) lastEvent(err error) api.Event {
	switch end := o.run.ended; {
	case end == nil && err == nil:
		return api.Event{Type: api.EventDone, Status: api.Interrupted, Cause: o.run.Cause()}
	case end == nil:
		return api.Event{Type: api.EventDone, Status: api.Failed, Error: api.AsError(err)}
	case errors.Is(err, api.ErrUncertain) && end.Cause == api.CauseStopped && o.Chat.Route.Remote():
		// That a node says no more after it was told to stop is no failure.
	case err != nil && end.Status != api.Completed:
		failure := api.AsError(err).While("the message was delivered, but its turn was cut short").Lasting()
		return api.Event{Type: api.EventDone, Status: api.Failed, Cause: end.Cause, Text: end.Text, Error: failure}
	}
	return o.run.ended.Event()
}
