package codexsup

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/model"
)

const maxIdempotencyKey = 256

// Send runs one turn of a Chat, and returns once Codex has taken the message.
// ctx governs only that much; the turn then runs until it ends or is
// interrupted. A message is delivered at most once.
//
// Text that is a command, such as "/codex status", is answered here and never
// reaches the model, unless [Input.Literal] is set.
func (s *Supervisor) Send(ctx context.Context, key string, in Input) (Turn, error) {
	if err := s.checkInput(&in); err != nil {
		return nil, err
	}
	if command, ok := parseCommand(in.Text); ok && !in.Literal {
		return s.runCommand(ctx, key, in, command)
	}
	turn, err := s.launchOnChat(ctx, model.Send, key, in)
	if errors.Is(err, errSuperseded) {
		// Nothing was sent, and the fault was not this Chat's.
		turn, err = s.launchOnChat(ctx, model.Send, key, in)
	}
	if errors.Is(err, errRepeated) {
		return s.attachSend(ctx, key, in.IdempotencyKey)
	}
	return turn, err
}

// Ask answers a side question from a Chat's context and model. It runs
// read-only and with no host tools on a thread that is never stored, so the
// Chat's own thread and history stay as they are, even in mid-turn.
func (s *Supervisor) Ask(ctx context.Context, key string, in Input) (Turn, error) {
	if err := s.checkInput(&in); err != nil {
		return nil, err
	}
	return s.launchOnChat(ctx, model.Ask, key, in)
}

// Relay runs one turn on a local catalog thread itself, on its saved model,
// and then lets go of the thread. It is how a paired node serves its Gateway,
// and needs [ScopeAdmin]. To leave the thread untouched, use Continue.
func (s *Supervisor) Relay(ctx context.Context, ref Ref, in Input) (Turn, error) {
	if err := s.caller.Require(ScopeAdmin); err != nil {
		return nil, err
	}
	if err := s.checkInput(&in); err != nil {
		return nil, err
	}
	t, err := s.resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	if t.home == nil {
		return nil, ErrIneligible.Errorf("only a local thread can be relayed")
	}
	return s.newOperation(ctx, t.agent, model.Request{Verb: model.Relay, Route: t.route(), Thread: t.thread}).launch(in)
}

func (s *Supervisor) checkInput(in *Input) error {
	switch err := s.caller.Require(ScopeWrite); {
	case err != nil:
		return err
	case len(in.Text) > MaxInput && utf8.RuneCountInString(in.Text) > MaxInput:
		return ErrTooLarge.Errorf("the message is over %d characters, which is Codex's limit; put it in a file and name that", MaxInput)
	case strings.TrimSpace(in.Text) == "":
		return ErrInvalidArgument.Errorf("the message is empty")
	case len(in.IdempotencyKey) > maxIdempotencyKey || !utf8.ValidString(in.IdempotencyKey):
		return ErrInvalidArgument.Errorf("an idempotency key is at most %d bytes of UTF-8", maxIdempotencyKey)
	}
	in.Text = strings.ToValidUTF8(in.Text, "\uFFFD")
	in.IdempotencyKey = cmp.Or(in.IdempotencyKey, randomID())
	return nil
}

func (s *Supervisor) launchOnChat(ctx context.Context, verb model.Verb, key string, in Input) (Turn, error) {
	o, err := s.onChat(ctx, ScopeWrite, verb, key)
	if err != nil {
		return nil, err
	}
	return o.launch(in)
}

// launch runs an operation that has a turn, and returns when that has started.
func (o *operation) launch(in Input) (Turn, error) {
	s, turn := o.s, newLiveTurn(o.s.life, o.req.Key, in.IdempotencyKey)
	o.text, o.req.Send, o.turn = in.Text, in.IdempotencyKey, turn
	turn.verb, turn.interactive = o.req.Verb, in.Interactive
	if handler := o.agent.harness.OnRequest; handler != nil && o.req.Verb == model.Send {
		chat := s.describe(o.chat)
		turn.handler = func(ctx context.Context, r Request) (Answer, error) {
			return callHost(ctx, s.core, func() (Answer, error) { return handler(ctx, chat, r) })
		}
	}
	if o.req.Verb == model.Ask {
		turn.interactive = false
	}
	if o.chat.Route.Remote() {
		turn.scope = ScopeAdmin // an approval runs something on the node
	}

	unstarted := make(chan error, 1)
	spawned := s.spawn(func() {
		stop := context.AfterFunc(s.open, turn.stop)
		defer stop()
		err := o.run()
		if o.running != "" && o.req.Verb == model.Send {
			s.releaseWhenIdle(o.place(o.running))
		}
		if o.ended == nil && !turn.hasStarted() {
			turn.cancel()
			unstarted <- err
			return
		}
		o.begin()
		o.rebinding.settle(turn)
		// The claim is gone by now, so whoever hears of the end can send again.
		turn.finish(o.lastEvent(err))
		s.turns.retire(turn)
		turn.helpers.Wait()
	})
	if !spawned {
		turn.cancel()
		return nil, errClosed()
	}
	select {
	case <-turn.started:
		return turnHandle{turn, s.caller}, nil
	case err := <-unstarted:
		return nil, err
	}
}

// begin tells the sender that the turn runs, and frees it from their context.
func (o *operation) begin() {
	o.ctx = o.s.life
	if !o.turn.hasStarted() {
		o.s.turns.add(o.turn)
		o.turn.start()
	}
}

// lastEvent prefers what is known of the turn to the trouble met on the way.
func (o *operation) lastEvent(err error) Event {
	switch {
	case o.ended == nil && err == nil:
		return Event{Type: EventDone, Status: Interrupted}
	case o.ended == nil:
		return Event{Type: EventDone, Status: Failed, Error: AsError(err)}
	case errors.Is(err, ErrUncertain) && o.ended.Status == Interrupted && o.chat.Route.Remote():
		// That a node says no more after it was told to stop is no failure.
	case err != nil && o.ended.Status != Completed:
		return Event{Type: EventDone, Status: Failed, Text: o.ended.Text, Error: AsError(err).with("the message was delivered, but its turn was cut short")}
	}
	return o.ended.event()
}
