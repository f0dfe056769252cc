package main

import (
	"context"
	"fmt"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// sender is the one client that writes to a Chat. It notes all that it is told.
type sender struct {
	*load
	// home has the Chat's native thread.
	home   *codextest.Home
	key    string
	number int
	sent   []*message
}

// message is one Send with its repeats. Its text is also its idempotency key.
type message struct {
	text               string
	started, completed bool
	// garbled says how a completed turn differed from the model's reply.
	garbled string
	told    []string
}

// keepSending lets its last turn end after running has.
func (s *sender) keepSending(ctx, running context.Context) error {
	client, err := s.host.dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	for s.rest(running, s.period()/30) {
		m := s.compose()
		err := s.send(ctx, client, m)
		s.count("Sends: " + outcome(err))
		// A client repeats after a failure, and sometimes for no reason.
		if (err != nil || s.below(10) == 0) && s.rest(running, s.period()/30) {
			s.count("Sends repeated with the same key: " + outcome(s.send(ctx, client, m)))
		}
	}
	return nil
}

// recover shows that the faults have not left the Chat stuck.
func (s *sender) recover(ctx context.Context) error {
	client, err := s.host.dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	if err := until(ctx, time.Second, func(ctx context.Context) error { return s.send(ctx, client, s.compose()) }); err != nil {
		return fmt.Errorf("%s runs no turn after the faults have stopped: %w", s.key, err)
	}
	if s.home == s.load.home {
		_, err = client.Release(ctx, s.key) // the server would keep the thread loaded for minutes
	}
	return err
}

func (s *sender) compose() *message {
	m := &message{text: fmt.Sprintf("load-%d-%d", s.number, len(s.sent))}
	s.sent = append(s.sent, m)
	return m
}

func (s *sender) send(ctx context.Context, service codexsup.Service, m *message) (err error) {
	defer func() { m.told = append(m.told, fmt.Sprint(err)) }()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	turn, err := service.Send(ctx, s.key, codexsup.Input{Text: m.text, IdempotencyKey: m.text})
	if err != nil {
		return err
	}
	m.started = true
	streamed := ""
	for event, err := range turn.Events(ctx) {
		if err != nil {
			return err
		}
		if event.Type == codexsup.EventDelta {
			streamed += event.Text
		}
	}
	result, err := turn.Wait(ctx)
	if err != nil {
		return err
	}
	if result.Status != codexsup.Completed {
		return &codexsup.Error{Code: codexsup.Code(result.Status), Message: "the turn was " + string(result.Status)}
	}
	m.completed = true
	// The repeat of a turn that has ended streams nothing.
	if want := reply(m.text); result.Text != want || streamed != want && len(m.told) == 0 {
		m.garbled = fmt.Sprintf("streamed %q and ended with %q", streamed, result.Text)
	}
	return nil
}
