package chats

import (
	"cmp"
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Attach finds a Chat's turn by its id, or for "" the one that runs.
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
	if turnID = cmp.Or(turnID, chat.Running()); turnID == "" {
		return nil, api.ErrNotFound.Errorf("the Chat is running no turn")
	}
	return s.attachTo(ctx, key, turnID, true)
}

// attachTo finds a turn here or in the store. A recent end in this process has
// more to say than the record, but may be that of an earlier attempt.
func (s *Service) attachTo(ctx context.Context, key, id string, recent bool) (api.Turn, error) {
	if turn := s.Turns.FindRunning(key, id); turn != nil {
		return turn.As(s.Caller), nil
	}
	stored := storedTurn{s, key, id}
	now, err := stored.look(ctx)
	if err == nil && now.done == nil {
		return stored, nil
	}
	if turn := s.Turns.FindFinished(key, id); turn != nil && recent {
		return turn.As(s.Caller), nil
	}
	if err != nil {
		return nil, err
	}
	return turns.Finished(key, id, *now.done).As(s.Caller), nil
}

// standing is what the store says of a turn at one moment.
type standing struct {
	chat store.Chat
	// within is the running turn that it is, or that its message is to join. It is
	// empty while the message waits for a turn of its own.
	within   string
	snapshot turns.Snapshot
	// done is its last event, once it is over, and rows its messages.
	done *api.Event
	rows []store.Message
}

func (t storedTurn) look(ctx context.Context) (now standing, err error) {
	err = t.s.Store.Read(ctx, func(r store.Reader) (err error) {
		if now.chat, err = records.ChatIn(r, t.key); err != nil {
			return err
		}
		sent, err := r.MessageBySend(t.key, t.id)
		missing := errors.Is(err, store.ErrNotFound)
		joins := sent.Steered && sent.Status == "" && sent.Delivery != model.Undelivered && sent.Delivery != model.Uncertain
		switch running := now.chat.Running(); {
		case err != nil && !missing:
			return err
		case running != "" && (running == t.id || joins):
			now.within = running
			now.snapshot, _, err = turns.Shared.Get(r, t.key, running)
			return err
		case missing:
			return now.endWithoutMessage(r, t.id)
		case sent.Delivery == model.Queued:
			return nil
		}
		return now.endOf(r, sent)
	})
	return now, err
}

func errUnknownEnd() *api.Error {
	return api.ErrUncertain.Errorf("it is not known how that key's turn ended, and it is not run again; read the thread's transcript")
}

func (now *standing) endOf(r store.Reader, sent store.Message) (err error) {
	now.done = &api.Event{Type: api.EventDone, Status: api.Failed}
	switch {
	case sent.Delivery == model.Undelivered:
		now.done.Error = api.ErrUnavailable.Errorf("the message was not delivered; it can be sent again")
	case sent.Delivery == model.Uncertain || sent.Status == "":
		now.done.Error = errUnknownEnd()
	default:
		if now.rows = []store.Message{sent}; sent.Turn != "" {
			now.rows, err = r.MessagesOfTurn(now.chat.Key, sent.Turn)
		}
		if err == nil {
			*now.done = turns.EndingOf(now.rows).Event()
		}
	}
	return err
}

// endWithoutMessage serves commands, side questions and the turns of Codex's own.
func (now *standing) endWithoutMessage(r store.Reader, id string) error {
	spent, found, err := records.Spent(r, now.chat.Key, id)
	switch last := now.chat.Last; {
	case err != nil:
	case found:
		now.done = cmp.Or(spent.Done, &api.Event{Type: api.EventDone, Status: api.Failed, Error: errUnknownEnd()})
	case last != nil && last.TurnID == id:
		if now.chat.LastNative != "" {
			now.rows, err = r.MessagesOfTurn(now.chat.Key, now.chat.LastNative)
		}
		now.done = new(turns.Ending{Result: api.Result{Status: last.Status, Cause: last.Cause, Text: turns.AnswerIn(now.rows)}, Failure: last.Failure}.Event())
	default:
		err = api.ErrNotFound.Errorf("the Chat has no turn %.80q", id)
	}
	return err
}
