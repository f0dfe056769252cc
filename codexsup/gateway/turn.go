package gateway

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

type sendParams struct {
	chatRef
	codexsup.Input
}

type turnRef struct {
	chatRef
	TurnID string `json:"turnId,omitzero"`
}

// startedTurn has a stream of the turn's events, opened before the reply so
// that none is missed however soon the turn ends.
type startedTurn struct {
	TurnID string `json:"turnId"`
	streamRef
}

func (c *call) started(turn codexsup.Turn, err error) (startedTurn, error) {
	if err != nil {
		return startedTurn{}, err
	}
	return startedTurn{turn.ID(), openStream(c, turn.Events)}, nil
}

func (r turnRef) attach(ctx context.Context, c *call) (codexsup.Turn, error) {
	return c.sup.Attach(ctx, r.Key, r.TurnID)
}

// onTurn makes a method of something that is done to a turn.
func onTurn[P interface {
	attach(context.Context, *call) (codexsup.Turn, error)
}, R any](act func(context.Context, codexsup.Turn, P) (R, error)) func(context.Context, *call, P) (R, error) {
	return func(ctx context.Context, c *call, p P) (result R, err error) {
		turn, err := p.attach(ctx, c)
		if err != nil {
			return result, err
		}
		return act(ctx, turn, p)
	}
}

type requestsResult struct {
	Requests []codexsup.Request `json:"requests"`
}

type answerParams struct {
	turnRef
	requestRef
	codexsup.Answer
}

// The methods that give a [codexsup.Turn], and its own.
var (
	sendMethod = writing("codexsup.send", func(ctx context.Context, c *call, p sendParams) (startedTurn, error) {
		return c.started(c.sup.Send(ctx, p.Key, p.Input))
	}).withMessage()

	askMethod = writing("codexsup.ask", func(ctx context.Context, c *call, p sendParams) (startedTurn, error) {
		return c.started(c.sup.Ask(ctx, p.Key, p.Input))
	}).withMessage()

	attachMethod = reading("codexsup.attach", func(ctx context.Context, c *call, p turnRef) (startedTurn, error) {
		return c.started(p.attach(ctx, c))
	})

	waitMethod = reading("codexsup.turn.wait", onTurn(func(ctx context.Context, turn codexsup.Turn, _ turnRef) (codexsup.Result, error) {
		return turn.Wait(ctx)
	}))

	requestsMethod = reading("codexsup.turn.requests", onTurn(func(ctx context.Context, turn codexsup.Turn, _ turnRef) (requestsResult, error) {
		requests, err := turn.Requests(ctx)
		return requestsResult{requests}, err
	}))

	answerMethod = writing("codexsup.turn.answer", onTurn(func(ctx context.Context, turn codexsup.Turn, p answerParams) (done, error) {
		return finished(turn.Answer(ctx, p.RequestID, p.Answer))
	}))

	interruptMethod = writing("codexsup.turn.interrupt", onTurn(func(ctx context.Context, turn codexsup.Turn, _ turnRef) (done, error) {
		return finished(turn.Interrupt(ctx))
	}))
)
