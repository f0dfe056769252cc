package relay

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Joined is a joined turn whose every use is one call to another process.
type Joined struct {
	// Call makes any call but that for the events, which Stream makes.
	Call   func(context.Context, nodecmd.JoinCall) (nodecmd.JoinReply, error)
	Stream func(context.Context, nodecmd.JoinCall) iter.Seq2[api.Event, error]

	id string
}

// Open asks the other side for the turn, which is the running one if turnID is empty.
func (j Joined) Open(ctx context.Context, turnID string) (api.Turn, error) {
	reply, err := j.Call(ctx, nodecmd.JoinCall{TurnID: turnID})
	if err != nil {
		return nil, err
	}
	j.id = reply.TurnID
	return joinedTurn{j}, nil
}

type joinedTurn struct{ far Joined }

func (t joinedTurn) ID() string { return t.far.id }

func (t joinedTurn) Events(ctx context.Context) iter.Seq2[api.Event, error] {
	return t.far.Stream(ctx, nodecmd.JoinCall{TurnID: t.ID(), Action: nodecmd.JoinEvents})
}

func (t joinedTurn) Wait(ctx context.Context) (api.Result, error) { return api.Finish(t.Events(ctx)) }

func (t joinedTurn) Requests(ctx context.Context) ([]api.Request, error) {
	reply, err := t.far.Call(ctx, nodecmd.JoinCall{TurnID: t.ID(), Action: nodecmd.JoinRequests})
	return reply.Requests, err
}

func (t joinedTurn) Answer(ctx context.Context, requestID string, answer api.Answer) error {
	_, err := t.far.Call(ctx, nodecmd.JoinCall{TurnID: t.ID(), Action: nodecmd.JoinAnswer, RequestID: requestID, Answer: answer})
	return err
}

func (t joinedTurn) Interrupt(ctx context.Context) error {
	_, err := t.far.Call(ctx, nodecmd.JoinCall{TurnID: t.ID(), Action: nodecmd.JoinInterrupt})
	return err
}

// ServeJoined is the other side of [Joined.Call].
func ServeJoined(ctx context.Context, turn api.Turn, call nodecmd.JoinCall) (reply nodecmd.JoinReply, err error) {
	switch reply.TurnID = turn.ID(); call.Action {
	case "":
	case nodecmd.JoinRequests:
		reply.Requests, err = turn.Requests(ctx)
	case nodecmd.JoinAnswer:
		err = turn.Answer(ctx, call.RequestID, call.Answer)
	case nodecmd.JoinInterrupt:
		err = turn.Interrupt(ctx)
	default:
		err = api.ErrInvalidArgument.Errorf("%.40q is not an action on a joined turn; give requests, answer, interrupt or none", call.Action)
	}
	return reply, err
}
