package chats

import (
	"context"
	"errors"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// Attach serves the Supervisor's method of that name.
func (s *Service) Attach(ctx context.Context, key, turnID string) (api.Turn, error) {
	if err := s.Caller.Require(api.ScopeRead); err != nil {
		return nil, err
	}
	chat, err := s.Store.Chat(ctx, key)
	if err != nil {
		return nil, err
	}
	if turn := s.Turns.FindRunning(key, turnID); turn != nil {
		return turn.As(s.Caller), nil
	}
	if turn := s.Turns.FindFinished(key, turnID); turn != nil {
		return turn.As(s.Caller), nil
	}
	if turnID == "" {
		if turnID = chat.Flight; turnID == "" {
			return nil, api.ErrNotFound.Errorf("the Chat is running no turn")
		}
	}
	return s.attachSend(ctx, key, turnID)
}

// attachSend finds a Send's turn here or in the store.
func (s *Service) attachSend(ctx context.Context, key, send string) (api.Turn, error) {
	if turn := s.Turns.FindRunning(key, send); turn != nil {
		return turn.As(s.Caller), nil
	}
	done, err := s.recordedEnd(ctx, key, send)
	switch {
	case err != nil:
		return nil, err
	case done == nil:
		return distantTurn{s, key, send}, nil
	}
	return turns.Finished(key, send, *done).As(s.Caller), nil
}

// recordedEnd is the last event of a Send's turn, or nil while that runs.
func (s *Service) recordedEnd(ctx context.Context, key, send string) (done *api.Event, err error) {
	err = s.Store.Read(ctx, func(r store.Reader) error {
		chat, err := records.ChatIn(r, key)
		if err != nil || chat.Flight == send {
			return err
		}
		sent, err := r.MessageBySend(key, send)
		if errors.Is(err, store.ErrNotFound) {
			return api.ErrNotFound.Errorf("the Chat has no turn %.80q", send)
		} else if err != nil {
			return err
		}
		done = &api.Event{Type: api.EventDone, Status: api.Failed}
		switch {
		case sent.Delivery == model.Undelivered:
			done.Error = api.ErrUnavailable.Errorf("the message was not delivered; it can be sent again")
			return nil
		case sent.Delivery == model.Uncertain || sent.Status == "":
			done.Error = api.ErrUncertain.Errorf("it is not known how the message's turn ended, and it is not run again; read the thread's transcript")
			return nil
		}
		end := turns.Ending{Result: api.Result{Status: api.Status(sent.Status)}, Failure: sent.Failure}
		messages, err := r.MessagesOfTurn(key, sent.Turn)
		for _, m := range messages {
			if m.Role == mirror.Assistant {
				end.Text = m.Text
			}
		}
		*done = end.Event()
		return err
	})
	return done, err
}

// distantTurn is a Send that another process runs, or ran until it died.
type distantTurn struct {
	s         *Service
	key, send string
}

func (d distantTurn) ID() string { return d.send }

func (d distantTurn) Events(ctx context.Context) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		if !yield(api.Event{Type: api.EventStarted, TurnID: d.send}, nil) {
			return
		}
		for {
			// A turn of this process is recorded a moment before it is announced.
			if turn := d.s.Turns.FindRunning(d.key, d.send); turn != nil {
				for event, err := range turn.As(d.s.Caller).Events(ctx) {
					if event.Type != api.EventStarted && !yield(event, err) {
						break
					}
				}
				return
			}
			done, err := d.end(ctx)
			if err != nil {
				yield(api.Event{}, api.AsError(err))
				return
			}
			if done != nil {
				done.TurnID = d.send
				yield(*done, nil)
				return
			}
		}
	}
}

// end waits a moment and looks again. It settles the turn if its runner is gone.
func (d distantTurn) end(ctx context.Context) (*api.Event, error) {
	if err := syncx.Sleep(ctx, 10*driver.PollInterval); err != nil {
		return nil, err
	}
	o, err := d.s.Driver.OnChat(ctx, api.ScopeRead, model.Sync, d.key)
	if err != nil {
		return nil, err
	}
	if o.Chat.Flight == d.send {
		if err := o.Run(); err != nil {
			return nil, err
		}
	}
	return d.s.recordedEnd(ctx, d.key, d.send)
}

func (d distantTurn) Wait(ctx context.Context) (api.Result, error) { return api.Finish(d.Events(ctx)) }

// here is the turn, if it turns out to run in this process after all.
func (d distantTurn) here() (api.Turn, error) {
	if turn := d.s.Turns.FindRunning(d.key, d.send); turn != nil {
		return turn.As(d.s.Caller), nil
	}
	return nil, errElsewhere()
}

func errElsewhere() *api.Error {
	return api.ErrChatBusy.Errorf("the turn runs in another codexsup process; answer or stop it there")
}

func (d distantTurn) Requests(ctx context.Context) ([]api.Request, error) {
	if turn, err := d.here(); err == nil {
		return turn.Requests(ctx)
	}
	return nil, nil
}

func (d distantTurn) Answer(ctx context.Context, requestID string, answer api.Answer) error {
	turn, err := d.here()
	if err != nil {
		return err
	}
	return turn.Answer(ctx, requestID, answer)
}

func (d distantTurn) Interrupt(ctx context.Context) error {
	turn, err := d.here()
	if err != nil {
		return err
	}
	return turn.Interrupt(ctx)
}
