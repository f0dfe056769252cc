package codexsup

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// keptTurns is how many finished turns stay known for a late Attach. The store
// knows every Send anyway; this serves side questions and commands.
const keptTurns = 64

type turnTable struct {
	mu       sync.Mutex
	running  []*liveTurn
	finished []*liveTurn
}

func (t *turnTable) add(turn *liveTurn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = append(t.running, turn)
}

// retire keeps only a turn's end, so that its deltas can be freed.
func (t *turnTable) retire(turn *liveTurn) {
	end := finishedTurn(turn.chat, turn.id, turn.last())
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = slices.DeleteFunc(t.running, func(other *liveTurn) bool { return other == turn })
	t.finished = append(slices.Delete(t.finished, 0, max(0, len(t.finished)+1-keptTurns)), end)
}

// findRunning gives the Chat's own turn for an empty id, not a side question.
func (t *turnTable) findRunning(chat, id string) *liveTurn {
	return t.find(&t.running, func(turn *liveTurn) bool {
		return turn.chat == chat && (turn.id == id || id == "" && turn.verb != model.Ask)
	})
}

func (t *turnTable) findFinished(chat, id string) *liveTurn {
	return t.find(&t.finished, func(turn *liveTurn) bool { return turn.chat == chat && turn.id == id })
}

func (t *turnTable) find(turns *[]*liveTurn, match func(*liveTurn) bool) *liveTurn {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, turn := range slices.Backward(*turns) {
		if match(turn) {
			return turn
		}
	}
	return nil
}

// Attach returns a handle on a Chat's turn by its [Turn.ID], or for "" on the
// turn that is running. Of a turn that has ended, or that another process
// runs, only the start and the end can be read.
func (s *Supervisor) Attach(ctx context.Context, key, turnID string) (Turn, error) {
	if err := s.caller.Require(ScopeRead); err != nil {
		return nil, err
	}
	chat, err := s.readChat(ctx, key)
	if err != nil {
		return nil, err
	}
	if turn := s.turns.findRunning(key, turnID); turn != nil {
		return turnHandle{turn, s.caller}, nil
	}
	if turn := s.turns.findFinished(key, turnID); turn != nil {
		return turnHandle{turn, s.caller}, nil
	}
	if turnID == "" {
		if turnID = chat.Flight; turnID == "" {
			return nil, ErrNotFound.Errorf("the Chat is running no turn")
		}
	}
	return s.attachSend(ctx, key, turnID)
}

// attachSend finds a Send's turn here or in the store.
func (s *Supervisor) attachSend(ctx context.Context, key, send string) (Turn, error) {
	if turn := s.turns.findRunning(key, send); turn != nil {
		return turnHandle{turn, s.caller}, nil
	}
	done, err := s.recordedEnd(ctx, key, send)
	switch {
	case err != nil:
		return nil, err
	case done == nil:
		return distantTurn{s, key, send}, nil
	}
	return turnHandle{finishedTurn(key, send, *done), s.caller}, nil
}

// recordedEnd is the last event of a Send's turn, or nil while that runs.
func (s *Supervisor) recordedEnd(ctx context.Context, key, send string) (done *Event, err error) {
	err = s.view(ctx, func(r store.Reader) error {
		chat, err := chatIn(r, key)
		if err != nil || chat.Flight == send {
			return err
		}
		sent, err := r.MessageBySend(key, send)
		if errors.Is(err, store.ErrNotFound) {
			return ErrNotFound.Errorf("the Chat has no turn %.80q", send)
		} else if err != nil {
			return err
		}
		done = &Event{Type: EventDone, Status: Failed}
		switch {
		case sent.Delivery == model.Undelivered:
			done.Error = ErrUnavailable.Errorf("the message was not delivered; it can be sent again")
			return nil
		case sent.Delivery == model.Doubtful || sent.Status == "":
			done.Error = ErrUncertain.Errorf("it is not known how the message's turn ended, and it is not run again; read the thread's transcript")
			return nil
		}
		end := ending{Result{Status: Status(sent.Status)}, sent.Failure}
		messages, err := r.MessagesOfTurn(key, sent.Turn)
		for _, m := range messages {
			if m.Role == mirror.Assistant {
				end.Text = m.Text
			}
		}
		*done = end.event()
		return err
	})
	return done, err
}

// distantTurn is a Send that another process runs, or ran until it died.
type distantTurn struct {
	s         *Supervisor
	key, send string
}

func (d distantTurn) ID() string { return d.send }

func (d distantTurn) Events(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if !yield(Event{Type: EventStarted, TurnID: d.send}, nil) {
			return
		}
		for {
			// A turn of this process is recorded a moment before it is announced.
			if turn := d.s.turns.findRunning(d.key, d.send); turn != nil {
				for event, err := range (turnHandle{turn, d.s.caller}).Events(ctx) {
					if event.Type != EventStarted && !yield(event, err) {
						break
					}
				}
				return
			}
			done, err := d.end(ctx)
			if err != nil {
				yield(Event{}, AsError(err))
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
func (d distantTurn) end(ctx context.Context) (*Event, error) {
	if err := syncx.Sleep(ctx, 10*pollInterval); err != nil {
		return nil, err
	}
	o, err := d.s.onChat(ctx, ScopeRead, model.Sync, d.key)
	if err != nil {
		return nil, err
	}
	if o.chat.Flight == d.send {
		if err := o.run(); err != nil {
			return nil, err
		}
	}
	return d.s.recordedEnd(ctx, d.key, d.send)
}

func (d distantTurn) Wait(ctx context.Context) (Result, error) { return Finish(d.Events(ctx)) }

// here is the turn, if it turns out to run in this process after all.
func (d distantTurn) here() (Turn, error) {
	if turn := d.s.turns.findRunning(d.key, d.send); turn != nil {
		return turnHandle{turn, d.s.caller}, nil
	}
	return nil, errElsewhere()
}

func errElsewhere() *Error {
	return ErrChatBusy.Errorf("the turn runs in another codexsup process; answer or stop it there")
}

func (d distantTurn) Requests(ctx context.Context) ([]Request, error) {
	if turn, err := d.here(); err == nil {
		return turn.Requests(ctx)
	}
	return nil, nil
}

func (d distantTurn) Answer(ctx context.Context, requestID string, answer Answer) error {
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
