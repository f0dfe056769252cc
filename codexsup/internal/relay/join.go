package relay

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Joined is a joined turn whose every use is one call to another process.
type Joined struct {
	// Life ends with whatever makes the calls.
	Life context.Context
	// Call makes any call but that for the events, which Stream makes.
	Call func(context.Context, nodecmd.JoinCall) (nodecmd.JoinReply, error)
	// Stream may begin again by itself, and then calls restarted first.
	Stream func(ctx context.Context, call nodecmd.JoinCall, restarted func()) iter.Seq2[api.Event, error]

	id string
}

// Open asks the other side for the turn, which is the running one if turnID is empty.
func (j Joined) Open(ctx context.Context, turnID string) (api.JoinedTurn, error) {
	reply, err := j.Call(ctx, nodecmd.JoinCall{TurnID: turnID})
	if err != nil {
		return nil, err
	}
	j.id = reply.TurnID
	return joinedTurn{j}, nil
}

type joinedTurn struct{ far Joined }

func (t joinedTurn) ID() string { return t.far.id }

// The pauses between attempts to join a turn again.
const firstPause, longestPause = 50 * time.Millisecond, 2 * time.Second

// Events outlast a lost link once they have begun.
func (t joinedTurn) Events(ctx context.Context) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		had := newHeard()
		for pause := firstPause; ; pause = min(2*pause, longestPause) {
			err := t.pass(ctx, had, func(event api.Event) bool {
				pause = firstPause
				return yield(event, nil)
			})
			if had.begun && t.far.Life.Err() == nil && errors.Is(err, api.ErrUnavailable) && api.AsError(err).Retryable {
				if err = syncx.Sleep(ctx, pause); err == nil {
					continue
				}
			}
			if err != nil {
				yield(api.Event{}, api.AsError(err))
			}
			return
		}
	}
}

// pass gives what is fresh in one Stream.
func (t joinedTurn) pass(ctx context.Context, had *heard, yield func(api.Event) bool) error {
	back := had.begun
	for event, err := range t.far.Stream(ctx, nodecmd.JoinCall{TurnID: t.ID(), Action: nodecmd.JoinEvents}, func() { back = true }) {
		if err != nil {
			return err
		}
		if back {
			had.restart()
		}
		var events []api.Event
		if back && len(had.open) > 0 {
			// Codex tells nobody who joins of the requests that it settled before.
			waiting, err := t.Requests(ctx)
			if err != nil {
				return err
			}
			events = had.resolveBut(t.ID(), waiting)
		}
		back = false
		for _, event := range append(events, had.fresh(event)...) {
			if !yield(event) || event.Type == api.EventDone {
				return nil
			}
		}
	}
	return nil
}

func (t joinedTurn) Wait(ctx context.Context) (api.Result, error) { return api.Finish(t.Events(ctx)) }

func (t joinedTurn) Requests(ctx context.Context) ([]api.Request, error) {
	reply, err := t.far.Call(ctx, nodecmd.JoinCall{TurnID: t.ID(), Action: nodecmd.JoinRequests})
	return reply.Requests, err
}

func (t joinedTurn) Answer(ctx context.Context, requestID string, answer api.Answer) error {
	_, err := t.Submit(ctx, requestID, answer)
	return err
}

func (t joinedTurn) Submit(ctx context.Context, requestID string, answer api.Answer) (bool, error) {
	reply, err := t.far.Call(ctx, nodecmd.JoinCall{TurnID: t.ID(), Action: nodecmd.JoinAnswer, RequestID: requestID, Answer: answer})
	return reply.Confirmed, err
}

func (t joinedTurn) Interrupt(ctx context.Context) error {
	_, err := t.far.Call(ctx, nodecmd.JoinCall{TurnID: t.ID(), Action: nodecmd.JoinInterrupt})
	return err
}

// ServeJoined is the other side of [Joined.Call].
func ServeJoined(ctx context.Context, turn api.JoinedTurn, call nodecmd.JoinCall) (reply nodecmd.JoinReply, err error) {
	switch reply.TurnID = turn.ID(); call.Action {
	case "":
	case nodecmd.JoinRequests:
		reply.Requests, err = turn.Requests(ctx)
	case nodecmd.JoinAnswer:
		reply.Confirmed, err = turn.Submit(ctx, call.RequestID, call.Answer)
	case nodecmd.JoinInterrupt:
		err = turn.Interrupt(ctx)
	default:
		err = api.ErrInvalidArgument.Errorf("%.40q is not an action on a joined turn; give requests, answer, interrupt or none", call.Action)
	}
	return reply, err
}
