package gateway

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
)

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
	return startedTurn{turn.ID(), openStream(c, func(ctx context.Context) iter.Seq2[codexsup.Event, error] { return relay.Fit(turn.Events(ctx)) })}, nil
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

var attachMethod = reading("codexsup.attach", func(ctx context.Context, c *call, p turnRef) (startedTurn, error) {
	return c.started(p.attach(ctx, c))
})

var _ = reading("codexsup.turn.wait", onTurn(func(ctx context.Context, turn codexsup.Turn, _ turnRef) (codexsup.Result, error) {
	result, err := turn.Wait(ctx)
	result.Text = relay.Shorten(result.Text)
	return result, err
}))

var requestsMethod = reading("codexsup.turn.requests", onTurn(func(ctx context.Context, turn codexsup.Turn, _ turnRef) (requestsResult, error) {
	requests, err := turn.Requests(ctx)
	return requestsResult{requests}, err
}))

var answerMethod = writing("codexsup.turn.answer", onTurn(func(ctx context.Context, turn codexsup.Turn, p answerParams) (done, error) {
	return finished(turn.Answer(ctx, p.RequestID, p.Answer))
}))

var interruptMethod = writing("codexsup.turn.interrupt", onTurn(func(ctx context.Context, turn codexsup.Turn, _ turnRef) (done, error) {
	return finished(turn.Interrupt(ctx))
}))

// Attach is [codexsup.Supervisor.Attach].
func (c *Client) Attach(ctx context.Context, key, turnID string) (codexsup.Turn, error) {
	return startTurn(ctx, c, attachMethod, key, turnRef{chatRef{key}, turnID})
}

func (t *remoteTurn) Wait(ctx context.Context) (codexsup.Result, error) {
	return codexsup.Finish(t.Events(ctx))
}

func (t *remoteTurn) Requests(ctx context.Context) ([]codexsup.Request, error) {
	result, err := requestsMethod.ask(ctx, t.c, t.ref)
	return result.Requests, err
}

func (t *remoteTurn) Answer(ctx context.Context, requestID string, answer codexsup.Answer) error {
	return errorOnly(answerMethod.ask(ctx, t.c, answerParams{t.ref, requestRef{requestID}, answer}))
}

func (t *remoteTurn) Interrupt(ctx context.Context) error {
	return errorOnly(interruptMethod.ask(ctx, t.c, t.ref))
}
